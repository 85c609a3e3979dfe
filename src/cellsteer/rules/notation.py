"""Tell the notations apart when reading, and choose among them when writing."""

import re

from cellsteer.base.errors import InputError
from cellsteer.rules import (
    base64_map,
    birth_survival,
    encoded,
    forms,
    generations,
    larger_than_life,
    names,
    one_dimensional,
    probabilistic,
    totalistic,
    unsupported,
)
from cellsteer.rules.forms import Form
from cellsteer.rules.neighbourhoods import MOORE
from cellsteer.rules.transitions import Counts

LONGEST_TEXT = 120  # To quote, or to serve as a name.
# A bare "for" or "then" must stand as a word: forest_fire has one, and base64 may have either.
_SCHEDULE = re.compile(r"(?<!\S)(?:for|then)(?!\S)|for\s*[-+]?[\d.]+\s*then", re.IGNORECASE)


def is_schedule(text: str) -> bool:
    """Whether a text is meant as rules in turn."""
    return _SCHEDULE.search(text) is not None


def quote(text: str) -> str:
    return repr(text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "...")


def split_suffixes(text: str) -> tuple[str, list[str]]:
    """Return a rule's body, and what follows each `@` or stands for that as a bare letter."""
    body, *suffixes = text.split("@")
    stem, letter = totalistic.split_update(body.lower())
    if letter and any(suffix[:1].lower() != "n" for suffix in suffixes):
        raise InputError(f"it gives the update order twice; remove the {letter} before the @")
    return stem if letter else body, [*letter, *map(str.lower, suffixes)]


def read(body: str) -> Form:
    """Read any notation, and recognise a bare update letter after one that takes none."""
    try:
        return _read(body)
    except InputError:
        letter = body[-1:].lower()
        if letter in ("p", "s", "m") and _is_readable(body[:-1]):
            raise InputError(
                f"a bare {letter} follows only the M, H and I notations; write @{letter}"
            ) from None
        raise


def spell(form: Form) -> str:
    return spell_briefly(form) or encoded.spell(form)


def spell_briefly(form: Form) -> str | None:
    neighbourhood, transition = form
    counting, radius = isinstance(transition, Counts), neighbourhood.radius
    if transition.chances is not None:
        return probabilistic.spell(form.by_block(1)) if is_outer_totalistic(form) else None
    if neighbourhood.dimensions == 1:
        if transition.states > 2:
            return one_dimensional.spell_number(form)
        listed = radius <= one_dimensional.HEX_RADIUS
        return one_dimensional.spell(form.by_block(radius)) if listed else None
    if (lives := generations.lives_of(form)) is None:
        return None
    if radius > 1:
        return larger_than_life.spell(neighbourhood, lives) if counting else None
    table = generations.two_state_table(form, lives)
    text = birth_survival.spell(table) or base64_map.spell(table)
    if lives.states == 2:
        return text
    suffix = text[-1] * (text[0] == "B" and text[-1] in "VH")
    return f"{text.removesuffix(suffix)}/{'C' * (text[0] == 'B')}{lives.states}{suffix}"


def is_outer_totalistic(form: Form) -> bool:
    """Whether it has two states, and depends only on the cell and its count of eight neighbours."""
    return form.is_small and form.neighbourhood == MOORE and isinstance(form.transition, Counts)


def _is_readable(body: str) -> bool:
    try:
        _read(body)
    except InputError:
        return False
    return True


def _read(body: str) -> Form:
    text = body.lower()
    if not text:
        raise InputError("it is empty; write a rule such as B3/S23, W110 or life")
    if named := names.look_up(text):
        return _read(named)
    if text.startswith(encoded.PREFIX):
        return encoded.read(body[len(encoded.PREFIX) :])
    if text.startswith("hex:") or one_dimensional.BARE_HEX.fullmatch(text):
        return one_dimensional.read_hex(text.removeprefix("hex:"))
    if text.startswith("p:"):
        return forms.of_block_table(probabilistic.read(text.removeprefix("p:")), 2, 1)
    unsupported.refuse_bounded_grid(text)
    body, states = generations.split(body)
    text = body.lower()
    # Base64 can look like any other family, so MAP comes before them.
    if text.startswith("map"):
        return generations.of_table(base64_map.read(body[len("map") :]), states)
    unsupported.refuse_other_families(text)
    if larger_than_life.SHAPE.fullmatch(text):
        return larger_than_life.read(text)
    if wolfram := one_dimensional.WOLFRAM_SHAPE.fullmatch(text):
        return one_dimensional.read_wolfram(wolfram[1] or "")
    if totalistic.SHAPE.fullmatch(text):
        return generations.of_table(totalistic.read(text).astype("uint8"), states)
    if birth_survival.SHAPE.fullmatch(text):
        return generations.of_table(birth_survival.read(text).astype("uint8"), states)
    raise names.unknown(text)
