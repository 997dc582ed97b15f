"""Finding an operator by its name or its path."""
