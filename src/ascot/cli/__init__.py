"""The `ascot` command: thin wrappers over `ascot.tools`."""
