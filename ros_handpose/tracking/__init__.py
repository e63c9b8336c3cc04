"""Tracker input: device conventions, frames, stamps, loss and recovery."""
