"""Grasps: contacts, the slip-and-realism solve, and the motion of held objects."""
