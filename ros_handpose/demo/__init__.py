"""A generated recording to try the package on, and the table that it plays at."""
