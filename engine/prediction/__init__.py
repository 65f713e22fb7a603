"""A fitted model as a list of stages, from which prediction and every export derive."""
