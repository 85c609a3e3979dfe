"""Let a dataclass that has a plot show itself in a notebook."""

from __future__ import annotations

import base64
import io
from abc import ABC, abstractmethod
from dataclasses import fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar

from cellsteer.base.errors import InputError
from cellsteer.base.html import note, summary
from cellsteer.rules import Rule, Schedule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INCHES = (5.6, 3.6)
_PIXELS_AN_INCH = 90  # On the page. The picture has twice as many, for fine screens.


class Displayed(ABC):
    """Shows the fields that `repr` shows, or those of `_shown`, beside what `plot` draws."""

    _shown: ClassVar[tuple[str, ...]] = ()
    """Attributes, which may be dotted, as in `score.value`."""

    @abstractmethod
    def plot(self, ax: Axes | None = None) -> Axes: ...

    def _too_much_to_draw(self) -> bool:
        """Most plots thin their data, and are quick at any size."""
        return False

    def _repr_html_(self) -> str:
        return summary(type(self).__name__, self._facts(), self._picture())

    def _facts(self) -> dict[str, Any]:
        instance: Any = self
        names = self._shown or [field.name for field in fields(instance) if field.repr]
        facts = {name.replace("_", " ").replace(".", " "): attrgetter(name)(self) for name in names}
        return {
            name: fact.name if isinstance(fact, Rule | Schedule) else fact
            for name, fact in facts.items()
        }

    def _picture(self) -> str:
        if self._too_much_to_draw():
            return note("Too much to draw unasked; call .plot() for the picture.")
        from cellsteer import plots

        figure, ax = plots.figure(figsize=_INCHES)
        try:
            self.plot(ax)
        except InputError as error:
            return note(f"No plot: {error}")
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=2 * _PIXELS_AN_INCH)
        return (
            f'<img alt="The plot of this {type(self).__name__}" style="max-width:100%" '
            f'width="{_INCHES[0] * _PIXELS_AN_INCH:.0f}" '
            f'src="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}">'
        )
