"""What every operator shares: dtypes, array adapters and scalars."""
