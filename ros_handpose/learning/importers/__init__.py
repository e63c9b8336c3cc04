"""Public data sets and bags, turned into the clips that training reads."""
