"""The models and their registry."""
