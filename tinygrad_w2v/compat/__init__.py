"""What only makes us look like torch: dtypes, devices, keywords, names, the random stream."""
