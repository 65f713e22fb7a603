"""The examples and lessons."""
