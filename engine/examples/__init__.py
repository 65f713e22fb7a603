"""Examples and lessons. They are data: see `examples.toml`."""

from sketchfit.engine.examples.example import Example, examples, find_example

__all__ = ["Example", "examples", "find_example"]
