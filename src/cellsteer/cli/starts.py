"""Settle the first lattice from a pattern file and the options that describe it."""

import os
import re
import reprlib
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

import cellsteer as cs
from cellsteer.base.checks import Cells, Mask, checked_cells, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_REPLICAS, require_cells
from cellsteer.cli.parsing import parse_numbers, parse_shape
from cellsteer.control.cell_files import EXTENSION, holds_array, is_picture, read_array, read_mask
from cellsteer.control.masks import parse_mask
from cellsteer.engines.job import Boundary
from cellsteer.patterns import catagolue
from cellsteer.rules import notation, updates

Source: TypeAlias = cs.Pattern | Cells | str | None  # Text is a file's name, or "single".

_RULE_FILE = re.compile(r"(.*\.rule)(@[^/]*|)", re.IGNORECASE)
_RUNS = re.compile(r"[0-9bo$]+!|(?=[0-9]|.*\$)[0-9bo$]*o")
_CLEARANCE = 2  # Around a large pattern, so that it does not start in touch with itself.


class Start(NamedTuple):
    shape: tuple[int, ...]
    cells: Cells | None  # None for a random start. Replicas come first, if any.


def read_rule(text: str, folder: Path | None = None) -> cs.Rule:
    """Read a .rule file, the name of one in `folder`, or a rule's text. Any may end in @n0.01."""
    if match := _RULE_FILE.fullmatch(text):
        name, suffixes = match[1], match[2].split("@")[1:]
    else:
        stem, *suffixes = text.split("@")
        name = f"{stem}.rule"
    if folder and _exists(str(folder / name)) and not (match and _exists(name)):
        name = str(folder / name)
    elif not match:
        return cs.Rule.parse(text)
    order, noise = updates.read([suffix.lower() for suffix in suffixes])
    rule = cs.read_rule(name).with_noise(noise or 0)
    if order is None:
        return rule
    return rule.with_update(order.update, order.probability if order.update == "mixed" else None)


def read_schedule(text: str) -> cs.Schedule | None:
    """Return the rules in turn that a text spells, unless it names a file: "gun for 2.rle"."""
    is_file = _exists(text) or EXTENSION.search(text) or _RULE_FILE.fullmatch(text)
    return cs.Schedule.parse(text) if notation.is_schedule(text) and not is_file else None


def read_subject(text: str, start: str | None, rules: Path | None) -> tuple[cs.Rule, Source]:
    """Return the rule and the start, where a pattern file in place of the rule gives both."""
    if rules is not None and not os.path.isdir(rules):  # noqa: PTH112  As in `_exists`.
        raise InputError(f"--rules {rules} is no folder; give the one that holds the .rule files")
    try:
        rule = read_rule(text, rules)
    except InputError:
        is_pattern = _exists(text) or EXTENSION.search(text) or _spells_pattern(text)
        if _RULE_FILE.fullmatch(text) or not is_pattern:
            raise
    else:
        # A pattern may name the very rule that is given as a file.
        beside = Path(text).parent if _RULE_FILE.fullmatch(text) else None
        return rule, opened_source(start, rule, rules or beside)
    if holds_array(text):
        raise InputError(f"{text} holds no rule; name one, as in: life --start {text}")
    if start is not None:
        raise InputError(f"{text} is a start already; leave out --start, or give a rule instead")
    pattern = _read_pattern(text, rules)
    return pattern.rule, pattern


def choose_boundary(boundary: Boundary | None, start: Source) -> Boundary:
    return boundary or (start.surface.boundary if isinstance(start, cs.Pattern) else "periodic")


def choose_shares(
    rule: cs.Rule, shares: str | None, density: float | None, start: Source
) -> list[float] | None:
    """Return the share of each state in a random start, or None if its density says all."""
    if shares is None:
        if rule.states > 2 and density is not None and start is None:
            raise InputError(
                f"--density does not say which of the {rule.states} states of {rule.name} to start "
                "with; give the share of each from state 0 on, as in --shares 0.6,0.3,0.1"
            )
        return [1 / rule.states] * rule.states if rule.states > 2 else None
    if start is not None or density is not None:
        other = "--density" if start is None else "the start"
        raise InputError(f"--shares describes a random start; leave out either it or {other}")
    given = parse_numbers("--shares", shares, example="0.6,0.3,0.1")
    if len(given) > rule.states:
        raise InputError(
            f"--shares has {len(given)} numbers, but {rule.name} has {rule.states} states; "
            "give one for each"
        )
    return given + [0] * (rule.states - len(given))


def choose_start(
    rule: cs.Rule,
    *,
    start: Source,
    shape: str | None,
    density: float | None,
    replicas: int | None,
    default_side: int,
) -> Start:
    """Combine the options, refusing those that contradict each other."""
    sides = parse_shape(str(default_side) if shape is None else shape, rule.dimensions)
    start = opened_source(start, rule)
    if start is None:
        return Start(sides, None)
    if density is not None:
        raise InputError("--density describes a random start; leave out either it or the start")

    if isinstance(start, cs.Pattern):
        cells = start.centred(_room_for(start, default_side) if shape is None else sides)
    elif isinstance(start, str):
        cells = (
            _single_cell(sides)
            if start == "single"
            else _read_lattices(start, rule.dimensions, rule.states)
        )
    else:
        cells = start
    leading, found = cells.shape[: -rule.dimensions], cells.shape[-rule.dimensions :]
    if shape is not None and sides != found:
        raise InputError(f"--shape is {sides}, but {start} holds {found}; leave out --shape")
    if replicas is not None:
        whole_number("replicas", replicas, 1, MAX_REPLICAS)
        if leading not in ((), (replicas,)):
            raise InputError(
                f"--replicas is {replicas}, but {start} holds {leading[0]}; leave out --replicas"
            )
        require_cells(replicas, found)
        cells = np.broadcast_to(cells, (replicas, *found))
    return Start(found, cells)


def choose_mask(option: str, text: str, shape: tuple[int, ...], rules: Path | None) -> Mask:
    """Return the cells that a text marks, or a file."""
    if not (_exists(text) or EXTENSION.search(text)):
        return parse_mask(text, shape, option)
    if (mask := read_mask(text, shape, rules)).shape != shape:
        raise InputError(
            f"{option} {text} has shape {mask.shape}, but the world's is {shape}; "
            "give a mask of that shape, or change --shape"
        )
    return mask


def read_target(path: Path) -> Cells:
    """Return the picture in a file of any kind that a start may be."""
    if holds_array(str(path)):
        return _read_lattices(str(path), dimensions=2, states=2)
    pattern = _read_pattern(str(path))
    return pattern.drawing.framed(pattern.canvas or pattern.box)


def opened_source(start: Source, rule: cs.Rule, rules: Path | None = None) -> Source:
    """Read `start` if it names a pattern file. The given rule replaces the file's."""
    if isinstance(start, str) and start != "single" and not holds_array(start):
        return _read_pattern(start, rules).with_rule(rule)
    return start


def _read_pattern(text: str, rules: Path | None = None) -> cs.Pattern:
    """Read the file of this name or, if there is none, the pattern that the text spells."""
    if _spells_pattern(text) and not _exists(text):
        return cs.Pattern.parse(text, name=reprlib.repr(text), rules=rules)
    return cs.read_pattern(text, rules=rules)


def _spells_pattern(text: str) -> bool:
    is_code = catagolue.CODE.fullmatch(os.fsencode(text)) and not EXTENSION.search(text)
    return bool(is_code or _RUNS.fullmatch(text))


def _exists(text: str) -> bool:
    return os.path.exists(text)  # noqa: PTH110  Never raises, even of a name that is too long.


def _room_for(pattern: cs.Pattern, default_side: int) -> tuple[int, ...]:
    """Return the pattern's grid, closed off along any open axis."""
    needed = (pattern.box.height, pattern.box.width)[-pattern.rule.dimensions :]
    return tuple(
        side or max(default_side, least + 2 * _CLEARANCE)
        for side, least in zip(pattern.shape, needed, strict=True)
    )


def _single_cell(shape: tuple[int, ...]) -> Cells:
    cells = cs.random_cells(shape, density=0)
    cells[tuple(side // 2 for side in shape)] = 1
    return cells


def _read_lattices(path: str, dimensions: int, states: int) -> Cells:
    cells = read_array(path)
    if dimensions == 1 and is_picture(path):
        if len(cells) > 1:
            raise InputError(
                f"{path} has {len(cells):,} rows, but the rule is 1-dimensional; give one"
            )
        cells = cells[0]
    if cells.ndim - dimensions not in (0, 1):
        raise InputError(
            f"{path} has shape {cells.shape}, but the rule is {dimensions}-dimensional; "
            "save one lattice, or a stack of them with the replicas first"
        )
    return checked_cells(path, cells, states)
