"""The one exception that a user's mistake raises."""


class InputError(ValueError):
    """An argument or a file is wrong. The message names the input and the fix."""
