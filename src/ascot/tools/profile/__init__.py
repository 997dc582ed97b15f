"""Where a simulated launch spends its modelled cycles."""
