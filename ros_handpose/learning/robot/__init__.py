"""Comparing ways to drive a robot hand, by what it lifts in simulation."""
