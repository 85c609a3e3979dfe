"""The key to a board's colours, in which a click chooses the state that the mouse draws."""

from collections.abc import Sequence
from pathlib import Path

import panel as pn
import param

_STYLE = """
fieldset { border: 0; margin: 0; padding: 0; min-width: 0; }
div { display: flex; flex-wrap: wrap; gap: 2px 12px; max-height: 110px; overflow-y: auto; }
label { display: flex; align-items: center; gap: 5px; cursor: pointer; overflow-wrap: anywhere; }
input { appearance: none; flex: none; width: 20px; height: 20px; margin: 4px; cursor: inherit; }
input { border: 1px solid #9aa1b1; }
input:checked { box-shadow: 0 0 0 2px white, 0 0 0 4px #1c2541; }
"""


class Key(pn.custom.JSComponent):
    names = param.List()
    colours = param.List()
    value = param.Integer(default=1, doc="The state that is chosen.")

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _stylesheets = [_STYLE]  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__(sizing_mode="stretch_width", margin=(8, 10))  # type: ignore[no-untyped-call]

    def describe(self, names: Sequence[str], colours: Sequence[str]) -> None:
        """Other states than before put the choice back to state 1."""
        if (list(names), list(colours)) != (self.names, self.colours):
            self.param.update(names=list(names), colours=list(colours), value=1)
