"""Errors for input that can't be used. Each message is one line that names the cause."""

BAD_INPUT = 2  # the exit status of a command, or of a node that refuses its configuration


class HandposeError(Exception):
    """The base of every error that bad input raises: a command exits with 2, a node goes on."""


class SettingError(HandposeError):
    """A setting has an unknown name or an unusable value."""


class InputError(HandposeError):
    """A message, an array or a file can't be used."""
