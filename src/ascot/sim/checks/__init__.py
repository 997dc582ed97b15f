"""The checks on each access to memory."""
