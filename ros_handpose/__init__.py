"""Arms and grasping hands from three tracked poses and the scene."""
