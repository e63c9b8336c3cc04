"""Arms and fingers from three tracked poses and the scene's geometry."""

__version__ = "0.1.0"
