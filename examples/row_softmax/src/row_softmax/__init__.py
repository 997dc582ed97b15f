"""The RowSoftmax operator. Its modules import each other relatively."""
