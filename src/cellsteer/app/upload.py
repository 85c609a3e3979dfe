"""A chooser for one file, which can be cleared. The browser never sends a file past the limit."""

import base64
from pathlib import Path
from typing import Any

import panel as pn
import param

from cellsteer.base.errors import InputError

MAX_UPLOAD_BYTES = 2**22


def uploaded(name: str, content: bytes) -> dict[str, Any]:
    """Return the value of an `Upload` in which such a file was chosen."""
    return {"name": name, "size": len(content), "content": base64.b64encode(content).decode()}


class Upload(pn.custom.JSComponent):
    label = param.String()
    limit = param.Integer(default=MAX_UPLOAD_BYTES)
    value = param.Dict(default={}, doc="Empty, or a file's name, size and content in base 64.")

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

    def content(self) -> bytes:
        content = base64.b64decode(self.value["content"])
        if max(self.value["size"], len(content)) > MAX_UPLOAD_BYTES:
            raise InputError(
                f"{self.value['name']} is past the limit of {MAX_UPLOAD_BYTES >> 20} MiB; "
                "choose a smaller file"
            )
        return content
