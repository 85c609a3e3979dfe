"""What users take away: files, and the Python lines. Panel's own download ignores the keyboard."""

import base64
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import panel as pn
import param

_STYLE = """
button { font: inherit; padding: 7px 10px; border: 0; border-radius: 4px; cursor: pointer; }
span { margin-left: 8px; }
pre { max-height: 260px; overflow: auto; margin: 6px 0; padding: 8px; background: #f4f5f8; }
pre { font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere; }
"""


class Download(pn.custom.JSComponent):
    label = param.String()
    filename = param.String()

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _stylesheets = [_STYLE]  # noqa: RUF012

    def __init__(self, label: str, filename: str, make: Callable[[], Awaitable[bytes]]) -> None:
        super().__init__(label=label, filename=filename, margin=4)  # type: ignore[no-untyped-call]
        self._make = make

    def _handle_msg(self, data: Any) -> None:
        pn.state.execute(self._send)

    async def _send(self) -> None:
        self._send_msg(base64.b64encode(await self._make()).decode())


class CodeBox(pn.custom.JSComponent):
    object = param.String()

    _esm = Path(__file__).with_name("code_box.js").read_text(encoding="utf-8")
    _stylesheets = [_STYLE]  # noqa: RUF012
