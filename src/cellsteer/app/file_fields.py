"""The fields for a rule file and a pattern file, which are read as if they lay in one folder."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import cellsteer as cs
from cellsteer.app.fields import Field
from cellsteer.app.rule_fields import Spelled
from cellsteer.app.upload import Upload

Content = TypeVar("Content")

_LONGEST_QUOTE = 1000  # Bytes of a pattern that the Python lines hold, in place of its name.


class FileFields:
    def __init__(self) -> None:
        self.rule_field = Field(Upload(label="Follow a .rule file"))
        self.pattern_field = Field(Upload(label="Start from a pattern file"))
        self.pattern: cs.Pattern | None = None
        self.pattern_code = ""
        self._chosen: tuple[dict[str, Any], ...] = ({}, {})

    def read(self) -> Spelled | None:
        """Read the files if they have changed, and return the rule that a new one brings."""
        chosen = rule_file, pattern_file = self.rule_field.value, self.pattern_field.value
        if chosen == self._chosen:
            return None
        rule = pattern = None
        with TemporaryDirectory() as folder:
            if rule_file:
                code = f"cs.read_rule({rule_file['name']!r})"
                rule = Spelled(_read(self.rule_field, folder, cs.read_rule), code)
            if pattern_file:
                pattern = _read(self.pattern_field, folder, cs.read_pattern)
                self.pattern_code = f"cs.read_pattern({pattern_file['name']!r})"
                if not rule_file and pattern_file["size"] <= _LONGEST_QUOTE:
                    self.pattern_code = f"cs.Pattern.parse({self.pattern_field.widget.content()!r})"
        before, self._chosen, self.pattern = self._chosen, chosen, pattern
        if pattern and pattern_file != before[1]:
            return Spelled(pattern.rule, f"{self.pattern_code}.rule")
        return rule if rule_file != before[0] else None


def _read(field: Field, folder: str, reader: Callable[[Path], Content]) -> Content:
    """Put a field's file in `folder` and read it. A mistake names the file as its owner does."""
    path = Path(folder, Path(field.value["name"]).name)
    with field.blamed():
        try:
            path.write_bytes(field.widget.content())
            return reader(path)
        except cs.InputError as error:
            message = str(error).replace(f"{folder}{os.sep}", "")
            advice = "the chosen files; choose that file too"  # Only a missing rule names a folder.
            raise cs.InputError(re.sub(f"{re.escape(folder)}[^.]*", advice, message)) from error
        except OSError as error:
            raise cs.InputError(f"cannot keep {path.name} ({error.strerror}); rename it") from error
