"""Data, training and evaluation of the intent model."""
