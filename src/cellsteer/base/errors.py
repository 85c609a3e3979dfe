"""The one exception that a user's mistake raises."""


class InputError(ValueError):
    """An argument or a file is wrong. The message names the input and the fix.

    It is a `ValueError`. The command prints its message, with no traceback.

    Examples
    --------
    >>> import cellsteer as cs
    >>> try:
    ...     cs.Terrain.random(walls=2)
    ... except cs.InputError as error:
    ...     print(error)
    walls=2 ...
    """
