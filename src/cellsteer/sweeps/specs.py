"""Experiment files: a sweep's arguments, as TOML."""

import re
import tomllib
from fractions import Fraction
from pathlib import Path
from typing import Any

from cellsteer.base.checks import real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, as_path, blaming, read_bytes
from cellsteer.base.limits import MAX_VALUES
from cellsteer.control import load_strategy
from cellsteer.control.cell_files import EXTENSION, read_mask
from cellsteer.planning import Terrain
from cellsteer.sweeps.experiments import require_known
from cellsteer.sweeps.rule_parameters import HOLDING_RULES, rule_in

_KEYS = ("experiment", "repetitions", "seed", "fixed", "vary")
_RANGE_KEYS = ("from", "to", "step")
_LONGEST_QUOTE = 80


def read_experiment(path: PathLike) -> dict[str, Any]:
    r"""Read an experiment file, which holds the arguments of `sweep` as TOML.

    Parameters
    ----------
    path : str or os.PathLike
        A file with `experiment`, and optionally `repetitions`, `seed` and the tables `[fixed]`
        and `[vary]`. Files that it names are read now.

    Returns
    -------
    dict
        The keywords of `sweep`, all but `out`.

    Examples
    --------
    >>> import cellsteer as cs
    >>> from pathlib import Path
    >>> text = 'experiment = "run"\n[vary]\nsteps = { from = 1, to = 3 }'
    >>> _ = Path("experiment.toml").write_text(text)
    >>> cs.read_experiment("experiment.toml")["vary"]
    {'steps': [1, 2, 3]}
    """
    content = read_bytes(path)
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML in UTF-8 ({error}); correct {_culprit(content, error)}"
        ) from error
    with blaming(path):
        return _arguments(document, as_path(path).parent)


def _culprit(content: bytes, error: Exception) -> str:
    """Quote the line at fault, so that a character that cannot be seen shows."""
    if not (place := re.search(r"at line (\d+)", str(error))):
        return "it"
    line = content.split(b"\n")[int(place[1]) - 1].decode("utf-8-sig").rstrip("\r")
    return repr(line[:_LONGEST_QUOTE])


def _arguments(document: dict[str, Any], folder: Path) -> dict[str, Any]:
    require_known(document, _KEYS, "top-level key (parameters go under [fixed] or [vary])")
    if not isinstance(document.get("experiment"), str):
        raise InputError(
            'the experiment is not named; add a first line such as experiment = "steer"'
        )
    fixed, vary = document.get("fixed", {}), document.get("vary", {})
    if not (isinstance(fixed, dict) and isinstance(vary, dict)):
        raise InputError("fixed and vary must be tables; write [fixed] or [vary] above their lines")
    if misplaced := {"repetitions", "seed"} & {*fixed, *vary}:
        raise InputError(f"{min(misplaced)} is inside a table; move it above [fixed] and [vary]")
    return {
        "experiment": document["experiment"].strip().lower(),
        "repetitions": document.get("repetitions", 1),
        "rng": whole_number("seed", document["seed"]) if "seed" in document else None,
        "fixed": {name: _value(name, value, folder) for name, value in fixed.items()},
        "vary": {name: _values(name, values, folder) for name, values in vary.items()},
    }


def _value(name: str, value: Any, folder: Path) -> Any:
    """Read now any file that is named, since a worker may not have it. Never import anything."""
    if name == "controller" and isinstance(value, str) and ":" in value:
        raise InputError(
            f"controller={value!r} names code, which a file may not run; leave it out, and give "
            "it to the command as --controller"
        )
    if name in ("actuators", "region") and isinstance(value, str) and EXTENSION.search(value):
        return read_mask(str(folder / value)).astype(int)
    if name == "strategy" and isinstance(value, str):
        return load_strategy(folder / value)
    if name == "map" and isinstance(value, str) and "\n" not in value:
        return Terrain.read(folder / value)
    return rule_in(value, folder) if name in HOLDING_RULES else value


def _values(name: str, values: Any, folder: Path) -> Any:
    if isinstance(values, list):
        return [_value(name, value, folder) for value in values]
    return _range(name, values) if isinstance(values, dict) else values


def _range(name: str, ends: dict[str, Any]) -> list[float]:
    """Expand `{from, to, step}`, with both ends, in decimal so that 0.1 + 0.2 is 0.3."""
    require_known(ends, _RANGE_KEYS, f"key of the range of {name}")
    given = [ends.get("from"), ends.get("to"), ends.get("step", 1)]
    checked = (
        real_number(f"{name}.{key}", value) for key, value in zip(_RANGE_KEYS, given, strict=True)
    )
    first, last, step = (Fraction(repr(number)) for number in checked)
    kind = int if all(isinstance(number, int) for number in given) else float
    if "step" not in ends and kind is float:
        raise InputError(f"the range of {name} has no step; add one, such as step = 0.1")
    if not (step and 0 <= (last - first) / step < MAX_VALUES):
        raise InputError(
            f"the range of {name} does not get from {given[0]} to {given[1]} in under "
            f"{MAX_VALUES:,} steps of {given[2]}; change its step"
        )
    return [kind(first + at * step) for at in range((last - first) // step + 1)]
