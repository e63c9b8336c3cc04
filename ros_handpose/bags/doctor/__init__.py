"""What is wrong with a tracker's messages, in plain words: for a bag and for a live graph."""
