"""The library's refusals, which name parameters, said again in the words of a page's fields."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from cellsteer.app.fields import Field
from cellsteer.base.errors import InputError

_OUT_OF_RANGE = {r"^(\w+)=(\S+) is out of range; use (.*)": r"The \1 must be \3, not \2."}


@contextmanager
def reworded(field: Field, changes: Mapping[str, str] | None = None) -> Iterator[None]:
    """Blame a field, after `changes`: regular expressions and their replacements, in order."""
    with field.blamed():
        try:
            yield
        except InputError as error:
            message = str(error)
            for pattern, replacement in {**(changes or {}), **_OUT_OF_RANGE}.items():
                message = re.sub(pattern, replacement, message)
            raise InputError(message) from error
