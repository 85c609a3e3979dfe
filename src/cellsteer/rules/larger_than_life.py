"""Rules that count a wide range: Larger than Life, Evans's five numbers, and HROT.

`R5,C0,M1,S34..58,B34..45,NM`, `5,34,45,34,58` and `R5,C2,S33-57,B34-45` are all Bosco's rule.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from cellsteer.base.checks import Integers, Mask
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_RADIUS
from cellsteer.rules import generations
from cellsteer.rules.forms import Form
from cellsteer.rules.generations import Lives
from cellsteer.rules.neighbourhoods import SHAPES, Neighbourhood, shaped

SHAPE = re.compile(r"r[0-9]+,.*|[0-9]+(,[0-9]+){4}")

_BY_LETTER: dict[str, Callable[[Any, Any, int], Any]] = {
    "m": SHAPES["moore"],
    "n": SHAPES["von_neumann"],
    "c": SHAPES["circular"],
    "h": SHAPES["hexagonal"],
    "2": lambda y, x, r: y * y + x * x <= r * r,
    "+": lambda y, x, r: y * x == 0,
    "x": lambda y, x, r: abs(y) == abs(x),
    "*": lambda y, x, r: (y * x == 0) | (abs(y) == abs(x)),
}
_NUMBER = "[0-9]{1,9}"
_RUN = rf"{_NUMBER}(?:(?:\.\.|-){_NUMBER})?"
_RUNS = rf"((?:{_RUN}(?:,{_RUN})*)?)"
_RULE = re.compile(rf"r({_NUMBER}),c({_NUMBER}),(?:m([01]),)?s{_RUNS},b{_RUNS}(?:,n(.*))?,?")


def read(text: str) -> Form:
    if text[0] != "r":
        text = "r{0},c0,m1,s{3}..{4},b{1}..{2}".format(*text.split(","))
    if not (match := _RULE.fullmatch(text)):
        raise InputError(
            "a rule of a wide range is written as R5,C0,M1,S34..58,B34..45,NM or as "
            "R5,C2,S33-57,B34-45"
        )
    radius, states, middle, survivals, births, letter = match.groups()
    if not 1 <= int(radius) <= MAX_RADIUS:
        raise InputError(f"the range R is from 1 to {MAX_RADIUS}, not {radius}")
    if (letter or "m") not in _BY_LETTER:
        known = ", ".join(f"N{each.upper()}" for each in _BY_LETTER)
        raise InputError(
            f"the neighbourhood N{letter.upper()} is not supported; use one of {known}"
        )
    neighbourhood = shaped(_BY_LETTER[letter or "m"], int(radius))
    size, itself = len(neighbourhood), int(middle or 0)
    born, survives = (_counts(runs, size + itself) for runs in (births, survivals))
    count = generations.checked_states(str(max(int(states), 2)))
    return generations.form_of(neighbourhood, Lives(count, born[: size + 1], survives[itself:]))


def _counts(runs: str, most: int) -> Mask:
    listed = np.zeros(most + 1, np.bool_)
    for run in filter(None, runs.split(",")):
        low, *_, high = [int(end) for end in re.findall("[0-9]+", run)] * 2
        if not low <= high <= most:
            raise InputError(f"{run} is no range of counts; they rise from 0 to at most {most}")
        listed[low : high + 1] = True
    return listed


def spell(neighbourhood: Neighbourhood, lives: Lives) -> str | None:
    """Return Larger than Life's text, which more programs read, or else HROT's."""
    radius = neighbourhood.radius
    letters = (each for each, shape in _BY_LETTER.items() if shaped(shape, radius) == neighbourhood)
    if (letter := next(letters, None)) is None:
        return None
    births, survivals = runs_of(lives.born), runs_of(lives.survives)
    if len(births) == 1 and len(survivals) <= 1 and letter in "mnc":
        ((b0, b1),), (s0, s1) = births, survivals[0] + 1 if len(survivals) else (0, 0)
        states = lives.states * (lives.states > 2)
        return f"R{radius},C{states},M1,S{s0}..{s1},B{b0}..{b1},N{letter.upper()}"
    s, b = (
        ",".join(f"{low}" + f"-{high}" * bool(high > low) for low, high in runs)
        for runs in (survivals, births)
    )
    return f"R{radius},C{lives.states},S{s},B{b}" + f",N{letter.upper()}" * (letter != "m")


def runs_of(listed: Mask) -> Integers:
    """Return the (runs, 2) first and last places of each run of true values."""
    return np.flatnonzero(np.diff(np.r_[False, listed, False])).reshape(-1, 2) - (0, 1)
