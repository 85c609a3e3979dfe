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

# Bytes of a pattern that the Python lines hold, in place of its name. A link holds no more.
_LONGEST_QUOTE = 3000


class FileFields:
    def __init__(self) -> None:
        self.rule_field = Field(Upload(label="Follow a .rule file"))
        self.pattern_field = Field(Upload(label="Start from a pattern file"))
        self.pattern: cs.Pattern | None = None
        self.pattern_code = ""
        self.rules: dict[str, Spelled] = {}
        """The rules that the files bring, by the field's name. The pattern's comes last."""
        self._chosen: tuple[dict[str, Any], ...] = ({}, {})

    def read(self) -> None:
        """Read the files, if they have changed."""
        chosen = rule_file, pattern_file = self.rule_field.value, self.pattern_field.value
        if chosen == self._chosen:
            return
        rules, pattern, code = {}, None, ""
        with TemporaryDirectory() as folder:
            if rule_file:
                rule = _read(self.rule_field, folder, cs.read_rule)
                rules["rule_file"] = Spelled(rule, f"cs.read_rule({rule_file['name']!r})")
            if pattern_file:
                pattern = _read(self.pattern_field, folder, cs.read_pattern)
                code = f"cs.read_pattern({pattern_file['name']!r})"
                if not rule_file and pattern_file["size"] <= _LONGEST_QUOTE:
                    code = f"cs.Pattern.parse({self.pattern_field.widget.content()!r})"
                rules["file"] = Spelled(pattern.rule, f"{code}.rule")
        self._chosen, self.rules, self.pattern, self.pattern_code = chosen, rules, pattern, code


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
