"""Test cases for an operator folder: its tables, its golden, and variations of a known call."""
