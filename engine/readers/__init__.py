"""Files to tables."""

from sketchfit.engine.readers.formats import FILE_PATTERNS, read_pasted, read_table

__all__ = ["FILE_PATTERNS", "read_pasted", "read_table"]
