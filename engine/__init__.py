"""The learning algorithms and everything they need. Nothing here imports Qt."""
