"""Read a `.rule` file: its table or tree, and how it shows its states."""

import re
from pathlib import Path

import numpy as np

from cellsteer.base.files import PathLike, as_path, read_bytes
from cellsteer.rules import forms
from cellsteer.rules.golly import sections, table, tree
from cellsteer.rules.golly.sections import Line, Section
from cellsteer.rules.legends import Legend
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.rule import Rule, assemble

_READERS = {"@TABLE": table.read, "@TREE": tree.read}
_NUMBERS = re.compile(r"(?:[0-9]+\b\s*){4}(?:(?:[0-9]+\b\s*){2})?")
# What Golly shows where a file gives no colour: grey, and live states from red to yellow.
_BACKGROUND, _FIRST, _LAST = (48, 48, 48), (255, 0, 0), (255, 255, 0)


def read_rule(path: PathLike) -> Rule:
    r"""Read one of Golly's `.rule` files.

    Parameters
    ----------
    path : str or os.PathLike
        A file with a `@TABLE` or a `@TREE`. Of both, the first counts.

    Returns
    -------
    Rule
        With the file's name, `@COLORS` and `@NAMES`. A `oneDimensional` table runs on rings.

    Examples
    --------
    >>> from pathlib import Path
    >>> import cellsteer as cs
    >>> _ = Path("Drift.rule").write_text(
    ...     "@RULE Drift\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n"
    ...     "var c={0,1,2}\nvar w={c}\nvar e={c}\nc,w,e,w\n"
    ... )
    >>> rule = cs.read_rule("Drift.rule")
    >>> rule.name, cs.run(rule, [1, 2, 0, 0], steps=1).tolist()
    ('Drift', [0, 1, 2, 0])
    """
    rule, file = parse_rule(read_bytes(path), str(path)), as_path(path)
    shared = file.parent / f"{file.stem.rpartition('-')[0]}-shared.rule"  # A family's colours.
    if rule.colours is None and "-" in file.stem and shared.is_file():
        return _coloured(rule, sections.split(str(shared), read_bytes(shared)))
    return rule


def parse_rule(content: bytes, name: str) -> Rule:
    """Read the content of a `.rule` file, which errors call by `name`."""
    found = sections.split(name, content)
    if "@RULE" not in found:
        raise Line(name, 1, "").mistake("this is no .rule file; one starts with @RULE and a name")
    heading = found["@RULE"].heading
    kind = next((each for each in found if each in _READERS), None)
    if kind is None:
        raise heading.mistake("the rule has no @TABLE and no @TREE; check that the file is whole")
    neighbourhood, transition = _READERS[kind](found[kind])
    assert transition.fits(len(neighbourhood))
    title = [*heading.text.split(), Path(name).stem][1]
    legend = Legend(name=title, file=Path(name).stem if name.endswith(".rule") else title)
    rule = assemble(forms.of_tree(neighbourhood, transition), legend=legend)
    return _coloured(_named(rule, found), found)


def on_each_row(rule: Rule) -> Rule:
    """Return a rule of lattices. Golly runs a `oneDimensional` table on every row of one."""
    if rule.dimensions == 2:
        return rule
    row = Neighbourhood.of(np.outer([0, 1, 0], rule.neighbourhood.block()))
    return assemble(forms.settled(row, rule.transition), legend=rule._legend)


def _named(rule: Rule, found: dict[str, Section]) -> Rule:
    if "@NAMES" not in found:
        return rule
    names = list(rule.state_names)
    for line in found["@NAMES"].lines:
        word, *name = line.text.split()
        if (state := line.integer(word, "state", 0, 255)) < rule.states and name:
            names[state] = " ".join(name)
    distinct = [f"{each} {n}" if names.count(each) > 1 else each for n, each in enumerate(names)]
    return rule.with_legend(state_names=distinct)


def _coloured(rule: Rule, found: dict[str, Section]) -> Rule:
    if "@COLORS" not in found:
        return rule
    colours = np.vstack([_BACKGROUND, np.linspace(_FIRST, _LAST, rule.states - 1)])
    for line in found["@COLORS"].lines:
        if not (listed := _NUMBERS.match(line.text.replace(",", " "))):
            raise line.mistake("this is no colour; give a state, then red, green and blue")
        numbers = [line.integer(word, "state or colour", 0, 255) for word in listed[0].split()]
        if len(numbers) == 6:
            colours[1:] = np.linspace(numbers[:3], numbers[3:], rule.states - 1)
        elif numbers[0] < rule.states:
            colours[numbers[0]] = numbers[1:]
    return rule.with_legend(colours=[f"#{bytes(rgb).hex()}" for rgb in colours.astype(np.uint8)])
