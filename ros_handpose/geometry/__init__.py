"""Poses, rotations and filters."""
