"""The key of a picture: the name and the colour of each state."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_rgba_array
from matplotlib.patches import Patch

from cellsteer.base.checks import Cells
from cellsteer.plots.colours import plain_colours, state_colours
from cellsteer.plots.figures import FRAME, INK, legend, literal
from cellsteer.rules import RuleLike, as_rule

_MOST_LISTED = 12  # More states get a colour bar.
_BAR_TICKS, _SLICES = 5, 14


class StateKey(NamedTuple):
    names: tuple[str, ...]
    colours: tuple[str, ...]

    @classmethod
    def of(cls, rule: RuleLike | None, states: int) -> "StateKey":
        """Return the key of a rule, or without one that of so many numbered states."""
        if rule is None:
            return cls(tuple(map(str, range(states))), plain_colours(states))
        return cls(as_rule(rule).state_names, state_colours(rule))

    @property
    def is_plain(self) -> bool:
        """Whether it is ink on white, which needs no explaining."""
        return self.colours == plain_colours(2)

    @property
    def rgb(self) -> Cells:
        """The (states, 3) bytes of the colours."""
        return np.array(np.rint(255 * to_rgba_array(self.colours)[:, :3]), np.uint8)

    def draw(self, ax: Axes) -> None:
        """Draw it to the right of the axes."""
        states, names = len(self.names), [literal(name) for name in self.names]
        if states <= _MOST_LISTED:
            patches = [Patch(facecolor=colour, edgecolor=FRAME) for colour in self.colours]
            legend(ax, patches, names, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
            return
        # States 0 and 1 stand apart from a ramp, so they get room enough to be seen.
        room = -(-states // _SLICES)
        colours = [self.colours[0]] * room + [self.colours[1]] * room + list(self.colours[2:])
        scale = ScalarMappable(Normalize(0, len(colours)), ListedColormap(colours))
        bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.03, 0, 0.04, 1)))
        later = np.linspace(1, states - 1, _BAR_TICKS).round().astype(int)[1:].tolist()
        places = [room / 2, 1.5 * room, *(2 * room + state - 1.5 for state in later)]
        bar.set_ticks(places, labels=[names[state] for state in (0, 1, *later)])
        bar.set_label("state", color=INK)
        bar.ax.tick_params(color=FRAME, labelcolor=INK, labelsize=9, length=3)
        bar.ax.spines[:].set_color(FRAME)
