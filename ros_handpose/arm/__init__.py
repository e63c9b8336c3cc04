"""Torso, shoulders and elbows from the poses of the head and the hands."""
