"""The exception for user errors."""


class SepsisError(Exception):
    """A problem that the user can fix. The command line prints the message without a traceback."""
