"""The AddRmsNorm operator. Its modules import each other relatively."""
