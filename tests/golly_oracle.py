"""bgolly on files of any number of states, and the collection that comes with it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest


def _folder():
    prefix = Path(shutil.which("bgolly") or ".").resolve().parent
    places = [os.environ.get("GOLLY_FOLDER"), prefix, prefix.parent / "share" / "golly"]
    return next((Path(each) for each in places if each and Path(each, "Rules").is_dir()), None)


FOLDER = _folder()
RULES = FOLDER and FOLDER / "Rules"
needs_collection = pytest.mark.skipif(
    not (FOLDER and shutil.which("bgolly")), reason="bgolly or its Rules folder is not installed"
)


def cropped(cells):
    rows, columns = np.nonzero(cells)
    if not len(rows):
        return np.zeros((0, 0), np.uint8)
    return cells[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def run_file(path, steps, algorithm, scratch, rules=RULES):
    """Return the box of live cells after bgolly's run."""
    out = scratch / "bgolly.rle"
    out.unlink(missing_ok=True)
    command = ["bgolly", "-q", "-q", "-a", algorithm, "-s", f"{rules}/", "-m", str(steps)]
    subprocess.run([*command, "-o", out, path], check=True, capture_output=True, timeout=200)
    return _decoded(out.read_text())


def run_torus(name, cells, steps, algorithm, scratch, rules=RULES):
    height, width = cells.shape
    rows = "$\n".join("".join(map(_letters, row)) for row in cells.tolist())
    header = f"x = {width}, y = {height}, rule = {name}:T{width},{height}"
    (scratch / "soup.rle").write_text(f"{header}\n{rows}!\n")
    return run_file(scratch / "soup.rle", steps, algorithm, scratch, rules)


def _letters(state):
    prefix, capital = divmod(state - 1, 24)
    return " pqrstuvwxy"[prefix].strip() + chr(ord("A") + capital) if state else "."


def _decoded(text):
    width, height, body = re.search(r"x = (\d+), y = (\d+).*\n([^!]*)", text).groups()
    states = {_letters(state): state for state in range(256)} | {"b": 0, "o": 1}
    cells, row, column = np.zeros((int(height), int(width)), np.uint8), 0, 0
    for digits, tag in re.findall(r"(\d*)([p-y]?\D)", "".join(body.split())):
        count = int(digits or 1)
        if tag == "$":
            row, column = row + count, 0
        else:
            cells[row, column : column + count] = states[tag]
            column += count
    return cells
