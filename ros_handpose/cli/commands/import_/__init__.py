"""Convert logs and data sets."""
