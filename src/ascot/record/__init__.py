"""The record that describes an operator, and what can be worked out from it without running it."""
