"""The path from a checked call to a back end."""
