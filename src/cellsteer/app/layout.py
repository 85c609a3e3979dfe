"""Where a page's parts go: three columns, which wrap. On a phone the board comes first."""

from collections.abc import Sequence
from typing import Any

import panel as pn

from cellsteer.app.fields import PlainText, plain_text

_ON_A_PHONE = "@media (max-width: 800px) {{ :host {{ {} }} }}"


def status_line(lines: int) -> PlainText:
    """It keeps its height, so that the board never moves under the mouse."""
    height = {"line-height": "1.4", "height": f"{1.4 * lines:g}em", "overflow-y": "auto"}
    return plain_text("", "status", **height, **{"font-variant-numeric": "tabular-nums"})


def inputs(*fields: Any) -> pn.Column:
    return _column("0 1 250px", fields, "flex-grow: 1 !important;")


def row(*buttons: Any) -> pn.FlexBox:
    return pn.FlexBox(*buttons, margin=(0, 6), sizing_mode="stretch_width")


def page(fields: pn.Column, stage: Sequence[Any], results: Sequence[Any]) -> pn.FlexBox:
    columns = fields, _column("3 1 480px", stage, "order: -1;"), _column("2 1 300px", results)
    return pn.FlexBox(*columns, gap="8px", sizing_mode="stretch_width")


def _column(flex: str, items: Sequence[Any], on_a_phone: str = "") -> pn.Column:
    styles = {"flex": flex, "min-width": "0"}
    return pn.Column(*items, styles=styles, stylesheets=[_ON_A_PHONE.format(on_a_phone)])
