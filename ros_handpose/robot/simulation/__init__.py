"""A robot hand in MuJoCo, which stands in for the hardware."""
