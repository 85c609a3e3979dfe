"""Agents that land at random, and simulate a write before they make it."""

from dataclasses import dataclass
from typing import ClassVar

from cellsteer.base.checks import real_number, whole_number
from cellsteer.control.controllers import Policy, Setting
from cellsteer.control.lookahead.agents import DOWN, UP, VIEW, Agents, Push
from cellsteer.control.lookahead.pilot import design_for


@dataclass(frozen=True)
class Lookahead:
    """A controller whose agents make the write that, a few steps on, best moves the density.

    An agent lands at random. It knows the world, the target, its 7x7 view (on a ring, 7 cells), and
    two running means of its own views. If no write would help, it declines.

    Parameters
    ----------
    target_density : float, default 0
        The density to hold. 0 and 1 mean as low or as high as the agents can push it.
    write_radius : int, default 0
        How many rows and columns from where it lands an agent may put its write, up to 3. Above 0
        that is a power which a strategy's agents lack.

    Examples
    --------
    >>> import cellsteer as cs
    >>> outcome = cs.steer(cs.World("I", (8, 8)), cs.Lookahead(0), steps=100, rng=0)
    >>> print(outcome.sees, outcome.held)
    7x7 view 0.0
    """

    target_density: float = 0.0
    write_radius: int = 0
    view: ClassVar[int] = VIEW

    def __post_init__(self) -> None:
        real_number("target_density", self.target_density, 0, 1)
        whole_number("write_radius", self.write_radius, 0, VIEW // 2)

    def begin(self, setting: Setting) -> Policy:
        """Return the policy of one run. The first run under a rule studies the rule.

        Parameters
        ----------
        setting : Setting
        """
        target, radius = float(self.target_density), int(self.write_radius)
        designs = {
            way: design_for(Push(setting.world, way, radius), setting.writes)
            for way, needed in ((DOWN, target < 1), (UP, target > 0))
            if needed
        }
        return Agents(setting, target, radius, designs)
