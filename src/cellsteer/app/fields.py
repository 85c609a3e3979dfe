"""Fields: a labelled control, with a place beside it for what is wrong."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import panel as pn
import param

from cellsteer.app.number_box import NumberBox
from cellsteer.base.errors import InputError

_LONGEST_MESSAGE = 600
_FOR_PROGRAMMERS = re.compile(r" \(cellsteer\.[^)]*\)")  # A pointer into the library.


class RefusedError(Exception):
    """A field has shown why its value cannot be used."""


class PlainText(pn.custom.JSComponent):
    """Panel's own panes lay out the whole page whenever they change, which costs frames."""

    object = param.String()

    _esm = """
    export function render({ model, el }) {
      const show = () => (el.textContent = model.object);
      model.on("object", show);
      show();
    }
    """


def plain_text(text: str, *classes: str, **styles: str) -> PlainText:
    """Return a pane that shows text as text, never as markup."""
    return PlainText(
        object=text,
        css_classes=list(classes),
        styles={"white-space": "pre-wrap", "overflow-wrap": "anywhere", **styles},
        sizing_mode="stretch_width",
        margin=(0, 10),
    )


class Field:
    def __init__(self, widget: Any, *, live: bool = False) -> None:
        """A `live` field acts at once; a change to any other sets the page up again."""
        widget.param.update(sizing_mode="stretch_width", width=None, margin=(3, 10))
        self.widget, self.live = widget, live
        self.message = plain_text("", "mistake", color="#882255")
        self.message.visible = False
        self.view = pn.Column(widget, self.message, sizing_mode="stretch_width")
        widget.param.watch(lambda _: self.check(), "value")

    @property
    def value(self) -> Any:
        with self.blamed():
            return self.widget.number() if isinstance(self.widget, NumberBox) else self.widget.value

    def check(self) -> None:
        """Show what is wrong with the value itself, and nothing else."""
        self.say("")
        with suppress(RefusedError):
            self.value  # noqa: B018

    def say(self, text: str) -> None:
        self.message.param.update(object=text[:_LONGEST_MESSAGE], visible=bool(text))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Show here any mistake that the library finds."""
        try:
            yield
        except InputError as error:
            self.say(_FOR_PROGRAMMERS.sub("", str(error)))
            raise RefusedError(str(error)) from error


def whole(label: str, value: int, low: int, high: int, *, live: bool = False) -> Field:
    return Field(NumberBox(label=label, value=value, low=low, high=high, whole=True), live=live)


def real(
    label: str,
    value: float,
    low: float = 0,
    high: float = 1,
    step: float = 0.05,
    *,
    live: bool = False,
) -> Field:
    return Field(NumberBox(label=label, value=value, low=low, high=high, step=step), live=live)


def has_mistake(view: Any) -> bool:
    """Say whether a visible field in a layout shows a mistake."""
    if not view.visible:
        return False
    return "mistake" in view.css_classes or any(map(has_mistake, getattr(view, "objects", ())))


def choice(label: str, options: Any, *, live: bool = False) -> Field:
    return Field(pn.widgets.Select(label=label, options=options), live=live)


def text(label: str, value: str, longest: int = 1000) -> Field:
    return Field(pn.widgets.TextInput(label=label, value=value, max_length=longest))
