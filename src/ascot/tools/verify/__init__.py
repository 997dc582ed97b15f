"""Checks back ends against the reference, over generated cases."""
