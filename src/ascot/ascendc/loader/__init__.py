"""Compiling Ascend C, loading it, and serving its calls."""
