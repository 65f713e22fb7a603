"""Sketchfit beside the tools people would use instead: `python -m benchmarks [NAME...]`.

Each module here with a `rows()` generator of `harness.Row` is one NAME.
"""
