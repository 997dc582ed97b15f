"""The library's host side: how much scratch each call needs, and its tiling."""
