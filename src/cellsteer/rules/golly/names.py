"""What Golly calls a rule in a pattern's header."""

import re

from cellsteer.rules import notation
from cellsteer.rules.backgrounds import background
from cellsteer.rules.rule import Rule

FILE_NAME = re.compile(r"\w[\w.+'&()-]{0,200}", re.ASCII)  # It cannot lead out of a folder.


def file_name(rule: Rule) -> str | None:
    """Return the name of the `.rule` file that a rule came from, if a header can hold it."""
    name = rule._legend.file
    return name if name and FILE_NAME.fullmatch(name) else None


def name_in_golly(rule: Rule) -> str | None:
    """Return the rule's notation or its file's name, or None if Golly cannot run the rule."""
    if rule.random:
        return None
    if name := file_name(rule):
        return name
    if rule.dimensions == 1:
        is_even = rule.form.is_small and rule.radius == 1 and rule.table[0] == 0
        return notation.spell_briefly(rule.form) if is_even else None
    text = notation.spell_briefly(rule.form)
    if text is None:
        return "WireWorld" if rule == Rule.parse("wireworld") else None
    if rule.states == 2 or rule.radius > 1:
        return text
    if background(rule, 1):  # Generations has no B0.
        return None
    return re.sub(r"^B(.*)/S(.*)/C", r"\2/\1/", text)
