"""Tell the notations apart when reading, and choose among them when writing."""

from cellsteer.base.errors import InputError
from cellsteer.rules import (
    base64_map,
    birth_survival,
    names,
    one_dimensional,
    probabilistic,
    totalistic,
    unsupported,
    updates,
)
from cellsteer.rules.tables import Table
from cellsteer.rules.updates import Order

_LONGEST_QUOTE = 120


def read(text: str) -> tuple[Table, Order]:
    """Read any notation. Each family says what is wrong, and this names the text."""
    try:
        body, order = _split_order("".join(text.split()))
        return _read_table_or_explain(body), order
    except InputError as error:
        quote = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
        raise InputError(f"cannot read the rule {quote!r}: {error}") from None


def spell(table: Table, dimensions: int, order: Order) -> str:
    if dimensions == 2:
        body = probabilistic.spell(table) or birth_survival.spell(table) or base64_map.spell(table)
    else:
        body = one_dimensional.spell(table)
    return body + updates.spell(order)


def _split_order(text: str) -> tuple[str, Order]:
    body, at, suffix = text.partition("@")
    stem, letter = totalistic.split_update(body.lower())
    if letter and at:
        raise InputError(f"it gives the update order twice; remove the {letter} before the @")
    if letter:
        return stem, updates.read(letter)
    return body, updates.read(suffix.lower() if at else "p")


def _read_table_or_explain(body: str) -> Table:
    """Read a table, and recognise a bare update letter after a notation that takes none."""
    try:
        return _read_table(body)
    except InputError:
        letter = body[-1:].lower()
        if letter in ("p", "s", "m") and _is_readable(body[:-1]):
            raise InputError(
                f"a bare {letter} follows only the M, H and I notations; write @{letter}"
            ) from None
        raise


def _is_readable(body: str) -> bool:
    try:
        _read_table(body)
    except InputError:
        return False
    return True


def _read_table(body: str) -> Table:
    text = body.lower()
    if not text:
        raise InputError("it is empty; write a rule such as B3/S23, W110 or life")
    if named := names.look_up(text):
        return _read_table(named)
    if text.startswith("hex:") or one_dimensional.BARE_HEX.fullmatch(text):
        return one_dimensional.read_hex(text.removeprefix("hex:"))
    if text.startswith("p:"):
        return probabilistic.read(text.removeprefix("p:"))
    unsupported.refuse_bounded_grid(text)
    # Base64 can look like any other family, so MAP comes before them.
    if text.startswith("map"):
        return base64_map.read(body[len("map") :])
    text = birth_survival.without_two_states(text)
    unsupported.refuse_other_families(text)
    if wolfram := one_dimensional.WOLFRAM_SHAPE.fullmatch(text):
        return one_dimensional.read_wolfram(wolfram[1] or "")
    if totalistic.SHAPE.fullmatch(text):
        return totalistic.read(text)
    if birth_survival.SHAPE.fullmatch(text):
        return birth_survival.read(text)
    raise names.unknown(text)
