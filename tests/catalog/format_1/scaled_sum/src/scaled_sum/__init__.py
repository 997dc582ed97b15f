"""The ScaledSum operator. Its modules import each other relatively."""
