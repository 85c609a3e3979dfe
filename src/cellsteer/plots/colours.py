"""Choose a colour for each state of a rule."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from cellsteer.plots.figures import INK
from cellsteer.rules import RuleLike, as_rule, generations

_WHITE = "#ffffff"
# From state 2 on, Okabe and Ito's scheme for colour-blind readers.
_FEW = (_WHITE, INK, "#e69f00", "#56b4e9", "#009e73", "#d55e00", "#0072b2", "#f0e442", "#cc79a7")


def state_colours(rule: RuleLike) -> tuple[str, ...]:
    """Return the colour that pictures give each state of a rule.

    A rule's own colours come first; `Rule.with_legend` sets them. Otherwise state 0 is white, and
    states that only age, as in Generations, fade from red to yellow. Up to nine other states have
    colours that colour-blind readers can tell apart, and more run from blue to red.

    Parameters
    ----------
    rule : Rule or str

    Returns
    -------
    tuple of str
        A colour such as "#117733" for each state.

    Examples
    --------
    >>> from cellsteer import plots
    >>> plots.state_colours("life")
    ('#ffffff', '#1c2541')
    """
    rule = as_rule(rule)
    if rule.colours:
        return rule.colours
    if rule.states > 2 and generations.lives_of(rule.form):
        return (_WHITE, INK, *_ramp("YlOrRd", 0.85, 0.15, rule.states - 2))
    return plain_colours(rule.states)


def plain_colours(states: int) -> tuple[str, ...]:
    """Return colours for states of which nothing else is known."""
    return _FEW[:states] if states <= len(_FEW) else (_WHITE, *_ramp("turbo", 0, 1, states - 1))


def _ramp(name: str, first: float, last: float, count: int) -> list[str]:
    """Take the middles of `count` equal parts of a stretch of one of Matplotlib's colour maps."""
    places = first + (last - first) * (np.arange(count) + 0.5) / count
    return [to_hex(colour) for colour in colormaps[name](places)]
