"""A page's fields as the query of its address. Whatever comes from a link is only ever text."""

import base64
import binascii
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import panel as pn

from cellsteer.app.fields import Field
from cellsteer.app.upload import Upload, uploaded

_LONGEST_VALUE = 4000  # Characters. Servers and mail programs cut a long address.


def query_of(page: str, fields: Mapping[str, Field], usual: Mapping[str, Any]) -> tuple[str, bool]:
    """Return the query for the fields that are not `usual`, and whether all of them fit in it."""
    texts = {
        name: text
        for name, field in fields.items()
        if (text := spelled(field.widget.value)) != spelled(usual[name])
    }
    kept = {name: text for name, text in texts.items() if len(text) <= _LONGEST_VALUE}
    return urlencode({"page": page.lower()} | kept), len(kept) == len(texts)


def spelled(value: Any) -> str:
    if isinstance(value, dict):  # A file. Base 64 has no colon.
        return f"{value['name']}:{value['content']}" if value else ""
    return "" if value is None else str(value).removesuffix(".0" * isinstance(value, float))


def alike(values: Mapping[str, Any], others: Mapping[str, Any]) -> bool:
    """Compare fields' values, of which a number that was typed is text."""
    return all(spelled(value) == spelled(others[name]) for name, value in values.items())


def values_of(query: Mapping[str, str], fields: Mapping[str, Field]) -> tuple[dict[str, Any], str]:
    """Return the values that a link gives, and a word on any part of it that fits no field."""
    values = {name: _value(fields[name], text) for name, text in query.items() if name in fields}
    unused = [f"{name}={text}" for name, text in query.items() if values.get(name) is None]
    remark = f"This page has no {', '.join(unused)}, so that part of the link was left out."
    return {name: value for name, value in values.items() if value is not None}, remark * bool(
        unused
    )


def _value(field: Field, text: str) -> Any:
    if isinstance(field.widget, pn.widgets.Select):
        return next((value for value in field.widget.values if spelled(value) == text), None)
    if not isinstance(field.widget, Upload):
        return text
    name, _, content = text.rpartition(":")
    try:
        return uploaded(name, base64.b64decode(content, validate=True)) if name else {}
    except (binascii.Error, ValueError):
        return None
