"""What another library raises on a damaged file, as a message for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from sketchfit.engine.errors import Cancelled, InputError


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        reason = str(error).partition("\n")[0][:160]
        raise InputError(
            f"This is not a readable {kind} ({reason}). Save it again, or save it as CSV."
        ) from error
