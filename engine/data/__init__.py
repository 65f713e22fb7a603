"""The immutable dataset, its edits, and the ways to make one."""
