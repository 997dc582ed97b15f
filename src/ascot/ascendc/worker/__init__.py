"""A process to run C++ in, so that no crash or endless loop can take a command down."""
