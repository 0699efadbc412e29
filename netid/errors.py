"""The error that bad input raises, and the named warnings."""


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the remedy."""


class ConvergenceWarning(UserWarning):
    """A solver reached its limit of steps before it met its tolerance."""
