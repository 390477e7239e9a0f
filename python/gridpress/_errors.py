"""The exceptions."""


class Error(Exception):
    """The base of gridpress's own errors."""


class ArgumentError(Error, ValueError):
    """An argument has a wrong value."""


class DamagedError(Error):
    """The input is cut short, altered, or of another format."""


class UnsupportedError(Error):
    """The input is valid, but this version cannot read it."""
