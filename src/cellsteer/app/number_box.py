"""A box for a number, and what its text means."""

import math
import re
from pathlib import Path

import panel as pn
import param

from cellsteer.base.errors import InputError

_STYLE = """
span { color: #5d6878; font-size: 12px; float: right; line-height: 20px; }
input { display: block; box-sizing: border-box; width: 100%; height: 33px; padding: 0 12px; }
input { font: inherit; border: 1px solid #ccc; border-radius: 4px; }
"""
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]{1,3})?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+")


class NumberBox(pn.custom.JSComponent):
    label = param.String()
    value = param.Parameter(doc="A number, None, or the text that was typed.")
    low = param.Number(default=None, allow_None=True)
    high = param.Number(default=None, allow_None=True)
    step = param.Number(default=1)
    whole = param.Boolean()
    placeholder = param.String(doc="What an empty box stands for. Without one, it is a mistake.")
    range = param.String()
    signed = param.Boolean()

    _esm = Path(__file__).with_name("number_box.js").read_text(encoding="utf-8")
    _stylesheets = [_STYLE]  # noqa: RUF012

    def __init__(self, **parameters: object) -> None:
        super().__init__(**parameters)  # type: ignore[no-untyped-call]
        self.range = "" if self.high is None else f"{self.low:,.10g} to {self.high:,.10g}"
        self.signed = self.low is None or self.low < 0

    def number(self) -> float | None:
        """Return what the box says, or name the mistake in the page's words."""
        text = "" if self.value is None else str(self.value).strip().replace("\N{MINUS SIGN}", "-")
        if not text and self.placeholder:
            return None
        if _THOUSANDS.fullmatch(text) and not self.whole:
            raise InputError(f"{text} could mean two numbers; use a point, or no comma.")
        digits = text.replace(",", "" if _THOUSANDS.fullmatch(text) else ".")
        number = float(digits) if _NUMBER.fullmatch(digits) else math.nan
        low, high = self.low, self.high
        inside = math.isfinite(number) if low is None or high is None else low <= number <= high
        if inside and (number.is_integer() or not self.whole):
            return int(number) if self.whole else number
        wanted = f"a {'whole ' * self.whole}number{' from ' * bool(self.range)}{self.range}"
        raise InputError(f"{self.label} must be {wanted}{f', not {text}' * bool(text)}.")
