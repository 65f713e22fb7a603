"""One algorithm a file. Each is `start` and `advance` over plain state."""
