"""The Doubled operator. Its modules import each other relatively."""
