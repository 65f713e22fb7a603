"""What there is to see inside a model, as marks."""
