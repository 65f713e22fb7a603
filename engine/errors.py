"""Errors that are the user's to read: each names a cause and a way out."""


class InputError(ValueError):
    """Bad data, a bad file or a bad setting. Shown as a message, never as a traceback."""


class NeedsMoreData(InputError):
    """Too few points or classes to learn from. The window invites more."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
