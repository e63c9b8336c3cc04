"""The pose that the hand means to take: sensors, and the network at run time."""
