"""Small stored objects, as versioned JSON."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from cellsteer.base.checks import whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, blaming, read_bytes, replacing
from cellsteer.base.version import __version__

Stored = TypeVar("Stored")


class Format(NamedTuple):
    """A kind of stored object, and the newest version of its format."""

    noun: str
    version: int
    required: tuple[str, ...]

    def header(self) -> dict[str, Any]:
        return {
            "format": f"cellsteer-{self.noun}",
            "version": self.version,
            "cellsteer": __version__,
        }

    def check(self, document: Any) -> dict[str, Any]:
        """Return `document` if it is of this kind, of a known version, and has its keys."""
        if not isinstance(document, dict) or document.get("format") != self.header()["format"]:
            raise InputError(
                f'this is not a {self.noun} file, which has "format": "cellsteer-{self.noun}"; '
                f"name a saved {self.noun}"
            )
        version = document.get("version")
        if isinstance(version, float) and version.is_integer():  # JSON has one kind of number.
            document["version"] = int(version)
        if whole_number("version", document.get("version"), 1) > self.version:
            raise InputError(
                f"the format version is {document['version']}, and this cellsteer reads version "
                f"{self.version}; upgrade cellsteer"
            )
        for key in self.required:
            if key not in document:
                raise InputError(f'"{key}" is missing; restore it or save the {self.noun} again')
        return document

    def save(self, path: PathLike, **content: Any) -> None:
        with replacing(path, manifest=self.noun == "sweep") as file:
            file.write(json.dumps(self.header() | content, indent=1).encode() + b"\n")

    def load(self, path: PathLike, build: Callable[[dict[str, Any]], Stored]) -> Stored:
        """Return what `build` makes of a file. Any complaint names the file."""
        content = read_bytes(path)
        try:
            document = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path} is not valid JSON ({error}); save the {self.noun} again"
            ) from error
        with blaming(path):
            return build(self.check(document))


def plain_origin(origin: object) -> dict[str, Any]:
    """Return a copy of a note on how an object was made, as its file will hold it."""
    with suppress(TypeError, ValueError):
        if isinstance(copy := json.loads(json.dumps({} if origin is None else origin)), dict):
            return copy
    raise InputError("origin is not a JSON object; give a dict of plain numbers, text and lists")
