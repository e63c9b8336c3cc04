"""Measure accuracy on captured motion."""
