"""How well the hands do with real depth clouds."""
