"""The wording of what the machine's checks find. The checks themselves are in native/machine/."""
