"""What there is to see, as plain shapes: RViz and the browser both draw from these."""
