"""Every colour, as red, green, blue and alpha."""

import numpy as np

SHIRT = (0.30, 0.45, 0.66, 1.0)
SKIN = (0.91, 0.76, 0.64, 1.0)
VISOR = (0.17, 0.19, 0.24, 1.0)
WELDED = (0.70, 0.72, 0.76, 1.0)
LABEL = (0.15, 0.19, 0.24, 1.0)
HANDS = {"hands": SKIN, "welded": WELDED}

# In the order of the contact states: sticking, sliding, breaking, resting.
CONTACTS = np.array(
    [(0.00, 0.66, 0.42, 1), (0.98, 0.70, 0.05, 1), (0.86, 0.15, 0.20, 1), (0.20, 0.55, 0.95, 1)]
)
ROBOT = {
    "disengaged": (0.60, 0.63, 0.68, 1.0),
    "ramping": (0.98, 0.70, 0.05, 1.0),
    "engaged": (0.15, 0.68, 0.50, 1.0),
    "holding": (0.35, 0.55, 0.95, 1.0),
    "stopped": (0.86, 0.15, 0.20, 1.0),
}
OCCUPANCY = (0.55, 0.35, 0.85, 0.25)
NEAR, FAR = (0.95, 0.20, 0.45, 1.0), (0.15, 0.70, 0.85, 1.0)
TRAJECTORY = (0.95, 0.50, 0.10, 1.0)
AXES = np.array([(0.9, 0.2, 0.2, 1), (0.2, 0.7, 0.2, 1), (0.2, 0.4, 0.9, 1)])
