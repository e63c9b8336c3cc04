"""Captures, synthesis, training and evaluation for the arms."""
