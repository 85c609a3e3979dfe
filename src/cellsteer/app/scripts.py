"""The Python lines that repeat a page. Users' text enters them only through `repr`."""

import textwrap
from dataclasses import dataclass
from functools import partial
from typing import Any

import cellsteer as cs

MAX_CHARACTERS = 100_000
_FULL = "# The rest is too long to record. Setup starts again."


def spelled(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


@dataclass
class _Entry:
    text: str
    times: int = 1
    amount: int | None = None

    def __str__(self) -> str:
        if self.amount is not None:
            return self.text.replace("{amount}", str(self.amount))
        if self.times == 1:
            return self.text
        return f"for _ in range({self.times}):\n{textwrap.indent(self.text, '    ')}"


class Script:
    def __init__(self, *lines: str) -> None:
        self._entries = [_Entry(line) for line in ("import cellsteer as cs", *lines)]
        self._room = MAX_CHARACTERS

    def add(self, text: str) -> None:
        """Add some lines. The same lines twice in a row become a loop."""
        if self._entries[-1].text == text:
            self._entries[-1].times += 1
        else:
            self._append(_Entry(text))

    def spell(self, make: "partial[Any]") -> str:
        """Return the call that `make` stands for, having added any import that it needs."""
        name = make.func.__name__
        arguments = spelled(
            {
                key: value
                for key, value in make.keywords.items()
                if isinstance(value, int | float | str)
            }
        )
        if getattr(cs, name, None) is make.func:
            return f"cs.{name}({arguments})"
        self._append(_Entry(f"from {make.func.__module__} import {name}"))
        return f"{name}({arguments})"

    def accumulate(self, template: str, amount: int) -> None:
        """Add a line whose `{amount}` adds up when it comes twice in a row."""
        last = self._entries[-1]
        if last.text == template and last.amount is not None:
            last.amount += amount
        else:
            self._append(_Entry(template, amount=amount))

    def _append(self, entry: _Entry) -> None:
        if self._room >= 0:
            self._room -= len(entry.text) + 1
            self._entries.append(entry if self._room >= 0 else _Entry(_FULL))

    @property
    def is_full(self) -> bool:
        return self._room < 0

    def __str__(self) -> str:
        return "\n".join(map(str, self._entries)) + "\n"
