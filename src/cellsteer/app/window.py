"""The browser's window, as the laboratory sees it."""

from pathlib import Path
from typing import Any

import panel as pn
import param

_STYLE = """
[role=alert] { position: fixed; inset: 0 0 auto 0; z-index: 100; padding: 14px; font-size: 16px; }
[role=alert] { background: #882255; color: white; box-shadow: 0 0 0 200vmax #ffffffa0; }
"""


class Window(pn.custom.JSComponent):
    query = param.String(doc="Of its address.")
    unsaved = param.Boolean(doc="Whether to ask before leaving, as the address does not keep all.")

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _stylesheets = [_STYLE]  # noqa: RUF012

    def _handle_msg(self, data: Any) -> None:
        self._send_msg("here")
