"""Limits that refuse an impossible job before its memory is taken."""

from sketchfit.engine.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_BYTES = 4 * 2**30
# Squares and sums of squares overflow for larger values, and vanish for spreads under 1 over this.
MAX_MAGNITUDE = 1e100


def check_memory(numbers: float, what: str, way_out: str) -> None:
    """Refuse to hold `numbers` double-precision values at once if that passes the limit."""
    if 8 * numbers > MAX_BYTES:
        raise InputError(
            f"{what} would need about {8 * numbers / 2**30:,.1f} GB, and the limit is "
            f"{MAX_BYTES // 2**30} GB. {way_out}"
        )
