"""A table as CSV, in which text stays text."""

import csv
import json
import re
from typing import Any

import numpy as np
import pandas as pd

from cellsteer.base.files import PathLike, replacing

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    texts = table.select_dtypes(exclude=["number", "bool"])
    table = table.copy(deep=False)
    for name in texts:
        table[name] = pd.Series(map(_cell, texts[name]), table.index, object)
    with replacing(path) as file:
        table.rename(columns=_cell).to_csv(file, index=False, quoting=csv.QUOTE_NONNUMERIC)


def _cell(value: Any) -> Any:
    if isinstance(value, np.ndarray):  # Its own text leaves out the middle.
        return json.dumps(value, default=lambda array: array.tolist())
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
