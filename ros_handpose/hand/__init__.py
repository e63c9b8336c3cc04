"""Kinematic trees, and the human hand as one."""
