"""The HTML in which a notebook shows a value. All text is escaped here."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np

_LONGEST_FACT = 160
_MOST_NUMBERS = 10  # Enough for a strategy.
_ROW = "display:flex;flex-wrap:wrap;align-items:flex-start"
_CELL = "text-align:left;padding:2px 10px 2px 0;overflow-wrap:anywhere;background:none"
_TILE = "font:12px/1.2 monospace;text-align:center;white-space:pre;padding:3px 5px"


def summary(title: str, facts: Mapping[str, Any], beside: str) -> str:
    """Return a title, a table of facts, and some HTML `beside` them."""
    rows = "".join(
        f'<tr><th style="{_CELL};font-weight:normal;opacity:.7;white-space:nowrap">'
        f'{escape(name)}</th><td style="{_CELL}">{escape(_brief(value))}</td></tr>'
        for name, value in facts.items()
    )
    return (
        f'<div><b>{escape(title)}</b><div style="{_ROW};gap:8px 24px">'
        f'<table style="margin:4px 0;max-width:26em;table-layout:auto">{rows}</table>'
        f"{beside}</div></div>"
    )


def note(text: str) -> str:
    return f"<p><i>{escape(text)}</i></p>"


def tiles(caption: str, entries: Iterable[tuple[str, float]], across: int) -> str:
    """Return a grid of labels over values from 0 to 1, each as deeply tinted as its value."""
    cells = "".join(
        f'<div style="{_TILE};background:rgba(136,204,238,{0.6 * value:.2f})">'
        f"{escape(label)}\n<b>{value:.3g}</b></div>"
        for label, value in entries
    )
    grid = f"display:grid;grid-template-columns:repeat({across},max-content);gap:2px"
    scrolling = "max-height:24em;overflow:auto;margin:4px 0;padding-right:18px"
    return f'<div>{escape(caption)}<div style="{grid};{scrolling}">{cells}</div></div>'


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = value.ravel()
        if value.size > _MOST_NUMBERS and value.dtype.kind in "iuf":
            low, mean, high = map(_brief, (value.min(), value.mean(), value.max()))
            return f"{value.size:,} values from {low} to {high}, mean {mean}"
    if isinstance(value, tuple | list | np.ndarray):
        more = f", and {len(value) - _MOST_NUMBERS:,} more" * (len(value) > _MOST_NUMBERS)
        return ", ".join(map(_brief, value[:_MOST_NUMBERS])) + more or "none"
    text = f"{value:.4g}" if isinstance(value, float | np.floating) else str(value)
    return text if len(text) <= _LONGEST_FACT else text[:_LONGEST_FACT] + "\N{HORIZONTAL ELLIPSIS}"
