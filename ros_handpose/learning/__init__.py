"""Data sets, synthesis, training and evaluation. The only place that imports torch."""
