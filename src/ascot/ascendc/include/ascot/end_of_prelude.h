// The loader includes this after the headers that it precompiles, and cuts the text here.
