"""The simulated studies and the registry of real datasets."""
