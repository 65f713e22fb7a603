"""Charts, and the one table that draws marks."""
