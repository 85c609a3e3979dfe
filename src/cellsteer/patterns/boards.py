"""Boards as people draw them and programs print them: two symbols, with or without gaps.

A board is read only if it has one meaning.
"""

import re
import reprlib
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.patterns.drawings import Box, Drawing, Runs
from cellsteer.patterns.sources import FORMATS, Source

_DELIMITERS = "\t;|,"  # A comma comes last, since it may also be a decimal point.
# A faint symbol is dead beside any other, and a hollow one beside any but a faint one.
_FAINT = frozenset("._-,·‧∙⋅")
_HOLLOW = frozenset("0□▢▫◻○◦░⬜⬛⚪⚫")  # An emoji's colour means either state, by the theme.
DEAD = _FAINT | _HOLLOW
SEPARATORS = frozenset(_DELIMITERS + ' "')

_PLAINTEXT = frozenset(".Oo*X")  # The one format with several live symbols.
_NUMBER = re.compile(r"[-+]?(?:[0-9]++[.,]?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?", re.IGNORECASE)
_NUMERAL = re.compile(r'"?(?:[01](?:\.0*)?(?:e[-+]0+)?|true|false)"?', re.IGNORECASE)
_LIST = r"\[([^][]*+)\]"
_LISTS = rf"\[(?:\s*+{_LIST}\s*+,?)++\s*+\]"
_NESTED_LISTS = re.compile(rf"\s*+(?:{_LISTS}|array\({_LISTS}(?:,\s*+dtype=\w++)?\))\s*")
_REDRAW = "draw dead cells as . and live ones as O"


class Rows(NamedTuple):
    texts: list[str]
    numbers: list[int]  # Of their lines in the file, from 0.

    def first(self, test: Callable[[str], object]) -> int:
        """Return the line of the first row that passes a test."""
        return next(n for text, n in zip(self.texts, self.numbers, strict=True) if test(text))

    def part(self, part: slice) -> "Rows":
        return Rows(self.texts[part], self.numbers[part])


def read(source: Source, rows: Rows) -> tuple[Drawing, Box | None]:
    """Return the live cells, and the board's rectangle if it spells out every dead cell."""
    if _NESTED_LISTS.fullmatch(whole := "\n".join(rows.texts)):
        lists = [" ".join(row.split()) for row in re.findall(_LIST, whole)]
        rows = Rows(lists, [rows.first(str.strip)] * len(lists))
    split = _split(source, rows)
    rows = split or Rows([text.rstrip() for text in rows.texts], rows.numbers)
    filled = [index for index, text in enumerate(rows.texts) if text]
    if not filled:
        return Drawing.of_runs([]), None
    top, rows = filled[0], rows.part(slice(filled[0], filled[-1] + 1))
    indent = min(len(text) - len(text.lstrip()) for text in rows.texts if text)
    rows = Rows([text[indent:] for text in rows.texts], rows.numbers)

    symbols = symbols_in(rows.texts)
    is_full = split is not None and symbols == {"1"} and len(set(rows.texts)) == 1
    dead = "0" if is_full else _dead_symbol(source, rows, symbols - {" "})
    if dead != " " and " " in symbols:
        raise source.mistake_on(
            rows.first(lambda text: " " in text),
            f"a blank beside {dead!r} may be a dead cell or only a gap; write {dead!r} for every "
            "dead cell, and space the rows alike",
        )
    if dead == " " and split is None:
        _refuse_gaps(source, rows)
    # In plaintext, dead cells may be left out: at the end of a row, or a whole row of them.
    if dead == " " or (dead == "." and split is None):
        return _drawing(rows, symbols - {dead}).moved(top, indent), None
    rows = _single_spaced(source, rows)
    width = len(rows.texts[0])
    ragged = any(len(text) != width for text in rows.texts)
    if ragged and split is not None and dead == "0":
        raise source.mistake_on(
            rows.first(lambda text: len(text) != width),
            f"the first row has {width} cells, and this one has not; give every row as many",
        )
    return _drawing(rows, symbols - {dead}), None if ragged else Box(0, 0, len(rows.texts), width)


def symbols_in(texts: Iterable[str]) -> set[str]:
    whole = "".join(texts)
    if whole.isascii():  # Far faster than a set of millions of characters.
        return {symbol for symbol in map(chr, range(128)) if symbol in whole}
    return set(whole)


def _split(source: Source, rows: Rows) -> Rows | None:
    """Return rows of a character a cell, if something separates the cells."""
    bare = [text.strip() for text in rows.texts]
    symbols = symbols_in(bare) - {" "}
    delimiter = next((mark for mark in _DELIMITERS if mark in symbols), None)
    if symbols and max(map(len, bare)) == 1 and any("\t" in text for text in rows.texts):
        delimiter = "\t"
    if not (_delimits(delimiter, bare, symbols) if delimiter else _has_gaps(rows, symbols)):
        return None
    symbol_of, texts = cache(_symbol), []
    for text, number in zip(*rows, strict=True):
        fields = text.split(delimiter)
        cells = "".join(map(symbol_of, fields))
        if len(cells) < len(fields):
            stray = next(field.strip() for field in fields if not symbol_of(field))
            raise _no_cell(source, number, stray)
        texts.append(cells.rstrip())
    if delimiter is None and "0" not in symbols and len(set(map(len, filter(None, texts)))) > 1:
        _require_columns(source, rows)
    return Rows(texts, rows.numbers)


def _delimits(mark: str, texts: list[str], symbols: set[str]) -> bool:
    """Whether a mark separates cells, and is not itself one of the two symbols."""
    if len(symbols) > 2 or mark == "\t":
        return True
    in_step = len({text.count(mark) for text in texts if text}) == 1
    return in_step and not any(re.search(f"[^{mark} ]{{2}}", text) for text in texts)


def _has_gaps(rows: Rows, symbols: set[str]) -> bool:
    """Whether spaces separate cells, and are not the dead ones. A column of numbers counts too."""
    texts = [text.strip() for text in rows.texts]
    if symbols == {"1"}:
        return len(set(rows.texts) - {""}) == 1 and set(max(texts).split(" ")) == {"1"}
    if any(" " in text for text in texts):
        is_drawn = len(symbols) == 2 and not symbols & {"0", "1"}
        touch = is_drawn and any(re.search(r"\S\S", text) for text in texts)
        return len(symbols) > 1 and not touch
    return symbols != {".", "1"} and all(map(_NUMERAL.fullmatch, filter(None, texts)))


def _symbol(field: str) -> str:
    """Return the character that stands for a field, or none if the field is no cell."""
    field = field.strip().strip('"').strip()
    if len(field) <= 1:
        return field or " "
    if _NUMBER.fullmatch(field) and not re.match(r"[-+]?0[0-9]|\.", field):
        return {0.0: "0", 1.0: "1"}.get(float(field.replace(",", ".")), "")
    return {"false": "0", "true": "1"}.get(field.lower(), "")


def _require_columns(source: Source, rows: Rows) -> None:
    """Rows with gaps may be short only at their ends, so their cells must line up."""
    longest = max(rows.texts, key=lambda text: len(text.split()))
    columns = re.sub(r"\S", "x", longest)
    for text, number in zip(*rows, strict=True):
        if not columns.startswith(re.sub(r"\S", "x", text.rstrip())):
            raise source.mistake_on(
                number, "this row's cells are not in the others' columns; give every row as many"
            )


def _dead_symbol(source: Source, rows: Rows, symbols: set[str]) -> str:
    """Return the one dead symbol, which is a space if no other is."""
    odd = {each for each in symbols if not each.isprintable() or each in "23456789"}
    if len(symbols) > 2 and not ("." in symbols and symbols <= _PLAINTEXT):
        whole = "".join(rows.texts)
        usual = _PLAINTEXT if symbols >= {".", "O"} else {"0", "1"}
        if len(symbols & usual) < 2:
            usual = set(sorted(symbols, key=whole.find)[:2])
        odd |= symbols - usual
    if odd:
        number = rows.first(odd.intersection)
        stray = next(each for each in rows.texts[rows.numbers.index(number)] if each in odd)
        raise _no_cell(source, number, stray)
    dead = symbols & _FAINT or symbols & _HOLLOW or ({"b"} if symbols == {"b", "o"} else set())
    if len(dead) == 1 or len(symbols) == 1:
        return dead.pop() if dead else " "
    one, other = sorted(symbols)
    raise source.no_pattern(rows.numbers[0], f"either {one!r} or {other!r} may be live; {_REDRAW}")


def _no_cell(source: Source, number: int, text: str) -> InputError:
    if _NUMBER.fullmatch(text):
        fix = (
            "give only 0 and 1, with no header and no row numbers, or start a list of coordinates "
            "with #Life 1.06"
        )
    else:
        fix = f"give a board of two symbols with no title, or {FORMATS}"
    return source.no_pattern(number, f"{reprlib.repr(text)} is no cell; {fix}")


def _refuse_gaps(source: Source, rows: Rows) -> None:
    """Refuse live symbols in every other column only, among spaces."""
    used = [any(text[parity::2].strip() for text in rows.texts) for parity in (0, 1)]
    if not all(used) and any(len(text) > 1 for text in rows.texts):
        raise source.mistake_on(
            rows.first(lambda text: len(text) > 1),
            f"the spaces may be dead cells or gaps between cells; {_REDRAW}",
        )


def _single_spaced(source: Source, rows: Rows) -> Rows:
    if not any(rows.texts[1::2]):
        rows = rows.part(slice(None, None, 2))
    if not all(rows.texts):
        raise source.mistake_on(
            rows.first(lambda text: not text),
            "an empty line may be a dead row or the end of a board; remove it, or fill it",
        )
    return rows


def _drawing(rows: Rows, live: set[str]) -> Drawing:
    picture = "\n".join(["", *rows.texts, ""])
    if not picture.isascii():
        picture = picture.translate(
            {ord(each): "O" if each in live else "." for each in set(picture) - {"\n"}}
        )
        live = {"O"}
    text = picture.encode()
    is_live = np.frombuffer(text.translate(bytes(chr(b) in live for b in range(256))), np.bool_)
    starts, ends = np.flatnonzero(is_live[1:] != is_live[:-1]).reshape(-1, 2).T
    line_starts = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    lines = np.searchsorted(line_starts, starts, "right") - 1
    runs = Runs(lines, starts - line_starts[lines], ends - starts)
    return Drawing.of_runs([runs] if len(starts) else [])
