"""Whole Ascend C programs: building one, and running its own `main` on the simulator."""
