"""Optional dependencies."""

import importlib
from typing import Any

from cellsteer.base.errors import InputError


class MissingExtraError(InputError, ModuleNotFoundError):
    """A feature was asked for whose packages are not installed."""


def require_extra(module: str, extra: str) -> Any:
    """Import a module, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, from the extra {extra}; in a clone of cellsteer, "
            f"run pip install '.[{extra}]'"
        ) from error
