"""Run-length encoding, the usual format of patterns."""

import re
from collections.abc import Iterator

import numpy as np

from cellsteer.base.checks import Cells, Integers
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_PATTERN_SIDE
from cellsteer.patterns import headers
from cellsteer.patterns.drawings import Box, Drawing, Runs
from cellsteer.patterns.sources import INTEGER, Contents, Source, quote
from cellsteer.patterns.surfaces import Surface
from cellsteer.rules import Rule

HEADER_START = re.compile(rb"(?m)^[ \t]*[xX][ \t]*=[ \t]*[-+]?[0-9]")
_FIELD = rb"[\s,;]++(?!rule)[a-z]\w*+\s*=\s*[\w.+-]*+"  # Other programs add their own.
_HEADER = re.compile(
    rb"x\s*=\s*([-+]?[0-9]+)(?:[\s,;]*y\s*=\s*([-+]?[0-9]+))?(?:%b)*+[\s,;]*+"
    rb"(?:rule[\s=:]*+(.*?)(?:[\s,;]+[a-z]\w*\s*=[^$!)]*)?)?" % _FIELD,
    re.IGNORECASE,
)
_POSITION = re.compile(rb"#CXRLE.*Pos\s*=\s*%b\s*,\s*%b\b" % (INTEGER, INTEGER))
_OLD_POSITION = re.compile(rb"#[PR]\s+%b\s+%b$" % (INTEGER, INTEGER))
_GENERATION = re.compile(rb"#CXRLE.*Gen\s*=\s*[0-9]*([0-9])")  # Only its parity matters.
_COMMENT_OR_END = re.compile(rb"(?m)^[ \t]*#.*|!")
_ROW_COMMENT = re.compile(rb"(?m)^[ \t]*[!#].*")
_WHOLE_TAG = re.compile(rb"[bo$.A-X]|[p-y](?!\s*[A-X])")
_LETTERED = re.compile(rb"(?:[p-y]\s*)?[A-X]")
_NUMBER = re.compile(rb"[0-9][0-9\s]*")
_FULL_LINE = re.compile(rb".{0,69}[bo$!.A-X]")

_BLANKS = b" \t\n\v\f"
_CAPITALS, _PREFIXES = "ABCDEFGHIJKLMNOPQRSTUVWX", "pqrstuvwxy"
TAGS = [b".", *(f"{prefix}{each}".encode() for prefix in ("", *_PREFIXES) for each in _CAPITALS)]
"""By state. The last few are past any rule's."""

# A digit's code is its value. Capitals and prefixes each count up from their first.
_DEAD, _ROW_END, _LIVE, _CAPITAL = range(10, 14)
_PREFIX, _STRAY = _CAPITAL + len(_CAPITALS), 255
_KNOWN = {"b": _DEAD} | {each: n for n, each in enumerate(f"0123456789.$o{_CAPITALS}{_PREFIXES}")}
_CODES = bytes(_KNOWN.get(chr(byte), _STRAY) for byte in range(256))
_MOST_DIGITS = len(str(MAX_PATTERN_SIDE))
_LONGEST_HEADER = 1000
_BATCH_BYTES = 1 << 16  # So that a batch's working arrays stay in the cache.


def read(source: Source) -> Contents:
    header = headers.default()
    corner, hint, declared, generation, start = None, None, None, 0, len(source.text)
    leading = True  # Golly heeds #CXRLE only at the top of the file.
    for place, line in source.lines():
        leading = leading and line.startswith(b"#CXRLE")
        if found := _POSITION.match(line) or _OLD_POSITION.match(line):
            hint = int(found[2]), int(found[1])
            corner = hint if leading else corner
        elif HEADER_START.match(line):
            declared, named = _read_header(source, place, line)
            if named:
                header = source.rule(place, named)
        elif not line.startswith(b"#"):
            start = place
            break
        else:
            header = source.rule_comment(place, line) or header
        if leading and (found := _GENERATION.match(line)):
            generation = int(found[1])
    if declared is None and HEADER_START.search(source.text, start, _end(source.text, start)):
        raise source.mistake(start, "text comes before the header; start the line with #C")
    if start == len(source.text) and declared and all(declared):
        raise source.mistake(start, "no runs follow the header; check that the file is whole")
    if source.text.find(b"#", start) >= 0:
        blanked = bytearray(source.text)  # Blanking keeps every place where it is.
        for found in _COMMENT_OR_END.finditer(source.text, start):
            if found[0] == b"!":
                break
            header = source.rule_comment(found.start(), found[0].strip()) or header
            blanked[found.start() : found.end()] = b" " * len(found[0])
        source = source._replace(text=bytes(blanked))
    if header.surface.kind == "plane":  # Where other positions than Golly's can cut nothing off.
        corner = corner or hint
    elif corner is None and declared is not None:
        corner = _default_corner(header.surface, *declared)
    drawing = read_runs(source, header.rule, start)
    return Contents(drawing.moved(*corner or (0, 0)), header, generation)


def read_dblife(source: Source) -> Contents:
    """Read David Bell's format, which has a row of runs on each line: `3.2O`."""
    header, text = headers.default(), source.text.replace(b"O", b"o")
    return Contents(read_rows(source._replace(text=text), header.rule), header)


def read_rows(source: Source, rule: Rule) -> Drawing:
    """Read runs whose rows end with their lines, among comments."""
    rows = re.sub(rb"(?m)^(?![ \t]*[!#]).*", lambda row: row[0] + b"$", source.text)
    return read_runs(source._replace(text=_ROW_COMMENT.sub(b"", rows)), rule)


def read_runs(source: Source, rule: Rule, start: int = 0) -> Drawing:
    return Drawing.of_runs(_read_body(source, rule, start))


def read_side(source: Source, place: int, digits: bytes) -> int:
    if _is_too_large(digits):
        raise _past_limit(source, place, "size", digits)
    return int(digits)


def _read_header(source: Source, place: int, line: bytes) -> tuple[tuple[int, int], bytes | None]:
    """Return the declared height and width, and the rule's text."""
    header = _HEADER.fullmatch(line) if len(line) <= _LONGEST_HEADER else None
    if header is None:
        raise source.mistake(
            place,
            f"{quote(line)} is no header; write one such as x = 3, y = 3, rule = B3/S23, on a "
            "line of its own",
        )
    width, height = (read_side(source, place, side or b"0") for side in header.group(1, 2))
    return (height, width), header[3]


def _default_corner(surface: Surface, height: int, width: int) -> tuple[int, int]:
    """On a grid, Golly centres the declared rectangle, unless that is empty or does not fit."""
    if not (0 < height <= (surface.height or height) and 0 < width <= (surface.width or width)):
        height, width = surface.height or 0, surface.width or 0
    return -(height // 2), -(width // 2)


def _end(text: bytes, start: int) -> int:
    end = text.find(b"!", start)
    return len(text) if end < 0 else end


def _read_body(source: Source, rule: Rule, start: int) -> Iterator[Runs]:
    """Yield the live runs, in batches that end after a tag."""
    text = source.text
    end, cursor = _end(text, start), (0, 0)
    while start < end:
        last = _WHOLE_TAG.search(text, start + _BATCH_BYTES, end)
        stop = last.end() if last else end
        batch = text[start:stop]
        codes = batch.translate(_CODES, _BLANKS)
        if _STRAY in codes:
            raise _stray_tag(source, start, batch)
        symbols, states = _states(np.frombuffer(codes, np.uint8))
        if np.max(states) >= rule.states:
            raise _stray_state(source, start, batch, rule)
        tags, counts = _split(symbols)
        if counts.max(initial=0) > MAX_PATTERN_SIDE:
            count = next(n for n in _NUMBER.finditer(batch) if _is_too_large(n[0]))
            raise _past_limit(source, start + count.start(), "run", count[0].strip())
        if codes and codes[-1] < _DEAD:
            place = start + len(batch.rstrip()) - 1
            raise source.mistake(place, "the last count has no tag; check that the file is whole")
        runs, cursor = _live_runs(tags, counts, *cursor)
        if len(runs.rows):
            yield runs._replace(
                states=states if isinstance(states, int) else states.astype(np.uint8)
            )
        start = stop


def _states(codes: Cells) -> tuple[Cells, Integers | int]:
    """Return the codes with one for each tag, and the state of each live tag, or of them all."""
    if codes.max(initial=0) <= _CAPITAL:
        return codes, 1
    is_capital = (codes >= _CAPITAL) & (codes < _PREFIX)
    states = np.where(is_capital, codes.astype(np.int64) - _CAPITAL + 1, 1)
    # With no capital after it, a prefix is state 1, as in old syntheses.
    prefixes = np.flatnonzero((codes[:-1] >= _PREFIX) & is_capital[1:])
    states[prefixes + 1] += len(_CAPITALS) * (codes[prefixes].astype(np.int64) - _PREFIX + 1)
    codes, states = np.delete(codes, prefixes), np.delete(states, prefixes)
    return codes, states[codes >= _LIVE]


def _split(codes: Cells) -> tuple[Cells, Integers]:
    """Return the tags and their counts. A count with too many digits comes out past the limit."""
    padded = np.concatenate([np.full(2, _DEAD, np.uint8), codes])
    is_digit = padded < _DEAD
    places = np.flatnonzero(codes >= _DEAD)
    counts = (padded * is_digit)[1:].take(places).astype(np.int64)
    longer = np.flatnonzero((is_digit[1:] & is_digit[:-1]).take(places))
    for power in range(1, _MOST_DIGITS):
        at = places[longer] + 1 - power
        counts[longer] += padded[at].astype(np.int64) * 10**power
        longer = longer[is_digit[at - 1]]
        if not len(longer):
            break
    counts[longer] = MAX_PATTERN_SIDE + 1
    return codes.take(places), np.maximum(counts, 1, out=counts)


def _live_runs(tags: Cells, counts: Integers, top: int, left: int) -> tuple[Runs, tuple[int, int]]:
    """Return the runs of a batch that starts at `top` and `left`, and the place where it ends."""
    live, breaks = np.flatnonzero(tags >= _LIVE), np.flatnonzero(tags == _ROW_END)
    totals = np.cumsum(counts)
    rows = top + np.cumsum(np.append(0, counts[breaks]))
    row_starts = np.append(-left, totals[breaks])
    runs_a_row = np.diff(np.searchsorted(live, breaks), prepend=0, append=len(live))
    lengths = counts.take(live)
    columns = totals.take(live) - lengths - np.repeat(row_starts, runs_a_row)
    right = int(totals[-1:].sum() - row_starts[-1])
    return Runs(np.repeat(rows, runs_a_row), columns, lengths), (int(rows[-1]), right)


def _is_too_large(number: bytes) -> bool:
    digits = number.translate(None, _BLANKS)
    return len(digits) > _MOST_DIGITS or int(digits) > MAX_PATTERN_SIDE


def _past_limit(source: Source, place: int, what: str, number: bytes) -> InputError:
    return source.mistake(
        place,
        f"the {what} {quote(number)} is past the limit of {MAX_PATTERN_SIDE:,} cells; "
        "check that the file is undamaged",
    )


def _stray_tag(source: Source, start: int, batch: bytes) -> InputError:
    stray = re.search(rb"[^0-9b.oA-Xp-y$\s]", batch)
    assert stray is not None
    return source.mistake(
        start + stray.start(),
        f"{quote(stray[0])} is no tag of RLE; use b for dead, o or A to X for live, $ and !",
    )


def _stray_state(source: Source, start: int, batch: bytes, rule: Rule) -> InputError:
    allowed = set(TAGS[: rule.states])
    tags = _LETTERED.finditer(batch)
    stray = next(tag for tag in tags if tag[0].translate(None, _BLANKS) not in allowed)
    return source.no_state(start + stray.start(), quote(stray[0]), rule)


def spell(cells: Cells, box: Box, rule: str, states: int) -> bytes:
    """Return a file of `cells`, which lie in `box`."""
    tags = [b"b", b"o"] if states == 2 else TAGS
    runs, last_row = [], 0
    for row in np.flatnonzero(cells.any(axis=1)).tolist():
        ends = np.flatnonzero(np.diff(cells[row], append=0))
        lengths, held = np.diff(ends, prepend=-1).tolist(), cells[row, ends].tolist()
        runs.append(_run(row - last_row, b"$"))
        runs.append(b"".join(map(_run, lengths, map(tags.__getitem__, held))))
        last_row = row
    header = f"#CXRLE Pos={box.left},{box.top}\nx = {box.width}, y = {box.height}, rule = {rule}"
    return b"\n".join([header.encode(), *_FULL_LINE.findall(b"".join(runs) + b"!"), b""])


def _run(count: int, tag: bytes) -> bytes:
    return tag * count if count < 2 else b"%d%b" % (count, tag)
