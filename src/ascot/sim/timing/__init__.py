"""The timing model, which gives modelled cycles."""
