"""The rule and the surface that a pattern file names, as Golly spells them: `B3/S23:T30,20`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cellsteer.base.errors import InputError
from cellsteer.patterns.surfaces import PLANE, Surface, read_suffix
from cellsteer.rules import Rule, larger_than_life, unsupported
from cellsteer.rules.backgrounds import background
from cellsteer.rules.golly import files, names


class Header(NamedTuple):
    rule: Rule
    surface: Surface
    is_life_like: bool = True  # Not from a .rule file, nor spelled as Larger than Life.

    def inverts(self, generation: int) -> bool:
        """Whether a file holds the cells inverted, which is how Golly keeps its background dead."""
        rule = self.rule
        if not (self.is_life_like and rule.form.is_small and rule.dimensions == 2) or rule.random:
            return False
        return bool(rule.table[0] == 1 and (rule.table[-1] == 1 or generation % 2 == 1))


def default() -> Header:
    return Header(Rule.parse("life"), PLANE)


def read(text: str, folders: Sequence[Path] = ()) -> Header:
    """A name is that of a `.rule` file in the first folder that has one, or else a built-in one."""
    name, surface = read_suffix(text)
    is_name = names.FILE_NAME.fullmatch(name)
    for folder in folders if is_name else ():
        if (path := folder / f"{name}.rule").is_file():
            return Header(files.on_each_row(files.read_rule(path)), surface, is_life_like=False)
    try:
        return Header(Rule.parse(name), surface, not larger_than_life.SHAPE.fullmatch(name.lower()))
    except InputError as error:
        if not is_name or unsupported.is_built_into_golly(name.lower()):
            raise
        where = f"in {' or '.join(map(str, dict.fromkeys(folders)))}" if folders else "to look for"
        doubt = "" if unsupported.is_in_a_file(name.lower()) else f". Otherwise, {error}"
        raise InputError(
            f"there is no {name}.rule {where}; put that file beside the pattern's, or name its "
            f"folder with rules= or --rules{doubt}"
        ) from None


def spell(rule: Rule, surface: Surface) -> str | None:
    """Return the text from which Golly runs this rule on this surface, if there is one."""
    name = names.name_in_golly(rule)
    if name is None or rule.radius == 1:
        return name and name + surface.suffix()
    if surface == PLANE:
        return None if background(rule, 1) else name
    # Under a wide rule, Golly would widen a side that is open or short.
    side = min(surface.height or 0, surface.width or 0)
    return name + surface.suffix() if side >= 2 * rule.radius else None
