"""Training and evaluation of the contact stage."""
