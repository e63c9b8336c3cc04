"""Known objects and depth clouds behind one distance query."""
