"""Read the content of a pattern file, which tells its format."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_FILE_BYTES, require_memory
from cellsteer.patterns import catagolue, life, macrocell, mcell, plaintext, rle
from cellsteer.patterns.drawings import Drawing
from cellsteer.patterns.sources import FORMATS, Contents, Source
from cellsteer.rules import Rule

_GZIP_MAGIC = b"\x1f\x8b"
# A small file may not stand for a huge job. Golly's own patterns all pack less than this.
_MOST_PACKING = 50
_ALWAYS_UNPACKED = 2**23
_WORKING_BYTES = 64  # For each byte of text, in the most wasteful format.
_SNIFFED = 1024  # Bytes in which a file that is not text shows it.

_LIFE_HEADER = re.compile(rb"#Life\s*1\.0[0-9]", re.IGNORECASE)
_COMMENTS = re.compile(rb"(?m)^[ \t]*[#!].*\n?")
_RUNS = re.compile(rb"\s*[0-9bo$.A-Xp-y \t]+(?:[!\n]|\Z)")
_COUNT = rb"(?:[2-9]|[1-9]0|[02-9]1)"  # A board drawn with 1 or with 0 has none of these.


def read(name: str, content: bytes, folders: tuple[Path, ...]) -> Contents:
    if content.startswith(_GZIP_MAGIC):
        content = _unzipped(name, content)
    require_memory(len(content) * _WORKING_BYTES, f"reading {name}", "use a smaller pattern")
    _require_text(name, content)
    text = content.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")  # DOS ends files so.
    if b"\r" in text:
        # Python's csv module doubles the CR on Windows.
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    source = Source(name, text, folders)
    contents = _reader(source)(source)
    if not (contents.drawing.population or _has_header(source)):
        raise InputError(
            f"{name} is no pattern: it has no live cell and no header; give a board with a live "
            f"cell, or {FORMATS}"
        )
    return _as_golly_loads(contents)


def _unzipped(name: str, content: bytes) -> bytes:
    limit = min(max(_MOST_PACKING * len(content), _ALWAYS_UNPACKED), MAX_FILE_BYTES)
    try:
        with gzip.open(io.BytesIO(content)) as file:
            file.seek(limit)  # Seeking keeps nothing of what it unpacks.
            too_large = bool(file.read(1))
        if not too_large:
            return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}); fetch it again") from error
    unpack = "" if limit == MAX_FILE_BYTES else ", and unpack it first"
    raise InputError(
        f"{name} unpacks to more than the limit of {limit >> 20} MiB for a file of its size; "
        f"check that it is the right file{unpack}"
    )


def _require_text(name: str, content: bytes) -> None:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{name} is no pattern file, being UTF-16 text; save it as UTF-8")
    if b"\0" in content[:_SNIFFED]:
        raise InputError(
            f"{name} is no pattern: it is not text in ASCII or UTF-8; give a board as text, "
            f"or {FORMATS}"
        )


def _reader(source: Source) -> Callable[[Source], Contents]:
    _, first = next(source.lines(), (0, b""))
    if not first:
        raise InputError(f"{source.name} is empty; give a pattern")
    if first.startswith(b"[M2]"):
        return macrocell.read
    if _LIFE_HEADER.match(first):
        return life.read
    if first.startswith(b"#MCell"):
        return mcell.read
    if plaintext.SETTING.match(first):
        return plaintext.read
    if catagolue.CODE.fullmatch(source.text):
        return catagolue.read
    if b"=" in source.text and rle.HEADER_START.search(source.text):
        return rle.read
    body = _COMMENTS.sub(b"", source.text)
    if _is_bare_rle(body):
        return rle.read
    if first.startswith(b"!") and b"O" in body and _has_count(body, b".O"):
        return rle.read_dblife
    has_blocks = b"#P" in source.text and life.BLOCK_START.search(source.text)
    return life.read if has_blocks else plaintext.read


def _is_bare_rle(body: bytes) -> bool:
    """Whether text with no header is runs, and not a board that is drawn with RLE's symbols."""
    runs, end, _ = body.partition(b"!")
    if not (_has_any(runs, b"oA0123456789") and _RUNS.match(body)):
        return False
    if not re.search(rb"[oA]|[0-9][B-Xp-y]", runs):
        return False
    if _has_count(runs, b"bo"):
        return True
    if b"$" not in runs:
        return bool(end) and re.fullmatch(rb"[0-9bo.A\s]*", runs) is not None
    # In a board of dots, Golly takes $ for ten dead cells.
    return bool(end or re.search(rb"[0-9bA]", runs) or re.fullmatch(rb"\s*[o$]+\s*", runs))


def _has_count(text: bytes, tags: bytes) -> bool:
    return _has_any(text, b"0123456789") and bool(re.search(_COUNT + b"[%b]" % tags, text))


def _has_any(text: bytes, symbols: bytes) -> bool:
    """Far faster than a regular expression that finds nothing in a large board."""
    return any(symbol in text for symbol in symbols)


def _has_header(source: Source) -> bool:
    text = source.text
    return bool(
        text.lstrip().startswith((b"[M2]", b"#MCell"))
        or catagolue.CODE.fullmatch(text)
        or any(each.search(text) for each in (_LIFE_HEADER, rle.HEADER_START, plaintext.SETTING))
    )


def _as_golly_loads(contents: Contents) -> Contents:
    """Cut off what lies outside the grid, and undo the inversion that Golly shows under B0."""
    drawing, header, generation, _ = contents
    rule, surface, _ = header
    frame = surface.frame(drawing.box)
    if drawing.population and (inside := drawing.box.overlap(frame)) != drawing.box:
        drawing = Drawing.of_cells(drawing.framed(inside), inside.top, inside.left)
    if header.inverts(generation):
        if surface.bounded:
            drawing = drawing.inverted(frame)
        else:  # The true cells are infinitely many, so the rule's two states swap instead.
            rule = Rule.from_table(1 - rule.table[::-1])
    return contents._replace(drawing=drawing, header=header._replace(rule=rule))
