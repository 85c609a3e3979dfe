"""Which files in a folder are an earlier report's, and so may be replaced."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from cellsteer.base.errors import InputError
from cellsteer.base.files import read_bytes, require_writable

CLAIMS = "claims.csv"

# How the page of every release begins.
_HEAD = re.compile(
    rb'\s*<!doctype html>.{0,999}?content="default-src \'none\'; img-src data:;'
    rb".{0,999}?<title>Reproduction report: ",
    re.DOTALL,
)
_EXHIBIT = re.compile(rb'<figure id="([\w.-]+)">(.*?)</figure>', re.DOTALL)


def earlier_report(page: Path, wanted: Iterable[str] = ()) -> set[Path]:
    """Return the files of the report at `page`, if any. Refuse a `wanted` name that is taken."""
    require_writable(page, "folder")
    ours = set(map(page.with_name, _names(page))) if page.is_file() else set()
    for path in map(page.with_name, (page.name, CLAIMS, *wanted)):
        if os.path.lexists(path) and path not in ours:
            raise InputError(
                f"the report would overwrite {path}, which is no part of an earlier report; "
                "move it away, or choose another folder"
            )
        require_writable(path, "folder")
    return ours


def _names(page: Path) -> list[str]:
    content = read_bytes(page)
    if not _HEAD.match(content):
        return []
    linked = [
        name.decode()
        for stem, exhibit in _EXHIBIT.findall(content)
        for name in re.findall(rb'href="(%b\.(?:csv|svg|gif))"' % re.escape(stem), exhibit)
    ]
    return [page.name, CLAIMS, *linked]
