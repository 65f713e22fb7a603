"""The one training loop: a run, its timeline, and what can be said of each step."""
