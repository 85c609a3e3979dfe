"""What `--strategy` and `--controller` name: a file, one of ours, or the user's own code."""

import ast
import inspect
import json
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.base.files import read_bytes
from cellsteer.base.parameters import Parameter
from cellsteer.cli.parameters import given_values, maker, naming_options, option_values
from cellsteer.cli.parsing import parse_numbers
from cellsteer.control.exact.answers import FORMAT as PLAN_FORMAT
from cellsteer.control.names import CONTROLLERS

HELP = "Your own, as module:Name, file.py:Name or 'file.py:Name(gain=2)', or else by name."

_NUMBERS = re.compile(r"([-+\d.,\s\[\]e]|nan|inf)*", re.IGNORECASE)
_OWN = re.compile(r"(?P<place>.+?):(?P<name>[^\W\d]\w*)(?P<values>\(.*\))?", re.DOTALL)


def read_strategy(strategy: str) -> cs.Strategy | cs.Controller:
    """Read ten numbers, or the file of a strategy or of an exact plan."""
    if _NUMBERS.fullmatch(strategy):
        return cs.Strategy(parse_numbers("--strategy", strategy))
    return cs.load_control(strategy) if _is_plan(strategy) else cs.load_strategy(strategy)


def _is_plan(path: str) -> bool:
    """Leave any fault of the file to its reader, which names it."""
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        return bool(json.loads(read_bytes(path))["format"] == PLAN_FORMAT.header()["format"])
    return False


def read_controllers(
    texts: Sequence[str], given: Mapping[str, Any], shared: Collection[str] = ()
) -> list[cs.Controller]:
    """Make each controller from those of the controllers' options that it takes.

    An option that none of them takes is refused, unless it is `shared` with the command.
    """
    own = {text: import_controller(text) for text in texts if ":" in text}
    taken = {text: option_values(_options_of(found), given) for text, found in own.items()}
    used = {name for values in taken.values() for name in values} | set(shared)
    unused = {name: value for name, value in given.items() if name not in used}
    if named := [text for text in texts if text not in own]:
        with naming_options(CONTROLLERS):
            CONTROLLERS.require_used(named, unused)
    elif stray := given_values(unused):
        raise InputError(
            f"{' and '.join(own) or 'a strategy'} has no parameter {min(stray)} left to set; "
            f"leave out --{min(stray).replace('_', '-')}"
        )
    return [
        _made(text, own[text], taken[text]) if text in own else maker(CONTROLLERS, text, given)()
        for text in texts
    ]


def import_controller(text: str) -> "cs.Controller | partial[cs.Controller]":
    """Run the code that `module:Name` or `file.py:Name` names. Call it only on the user's word.

    Return the controller of that name, or else the class or function, bound to any values given.
    """
    if not (match := _OWN.fullmatch(text.strip())):
        raise InputError(f"--controller {text} names nothing; write module:Name or file.py:Name")
    place, name = match["place"], match["name"]
    values = _values(text, match["values"] or "()")
    module = _import_file(Path(place)) if place.endswith(".py") else _import_module(place)
    if not hasattr(module, name):
        raise InputError(f"{place} has no {name}; name a controller, or a class that makes one")
    found = getattr(module, name)
    if isinstance(found, cs.Controller) and not isinstance(found, type):
        if values:
            raise InputError(f"{name} is a controller already; leave out the values in brackets")
        return found
    if not callable(found):
        raise InputError(f"{text} is not a controller; give it .view and .begin")
    return partial(found, **values)


def _values(text: str, brackets: str) -> dict[str, Any]:
    try:
        call = ast.parse(f"_{brackets}", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
            values = {each.arg or "": ast.literal_eval(each.value) for each in call.keywords}
            if "" not in values:
                return values
    except (SyntaxError, ValueError, TypeError):
        pass
    raise InputError(
        f"cannot read the values of {text}; write each as name=value, with a Python literal"
    )


def _import_module(name: str) -> ModuleType:
    """Look in the working folder too, as `python -m` does, but last."""
    if not all(map(str.isidentifier, name.split("."))):
        raise InputError(f"{name} is no module's name; for a file, end it with .py")
    _look_in(Path.cwd())
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # The user's module was found, and the traceback shows what it lacks.
        raise InputError(f"there is no module {name}; install it, or give its file") from None


def _import_file(path: Path) -> ModuleType:
    """Run it once, under a name that no installed module has. It may import its neighbours."""
    if not path.is_file():
        raise InputError(f"cannot read {path}: there is no such file; check the path")
    name = str(path.resolve().with_suffix("")).replace(".", "_")
    if name not in sys.modules:
        spec = spec_from_file_location(name, path)
        assert spec is not None
        assert spec.loader is not None
        _look_in(path.resolve().parent)
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _look_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _options_of(found: object) -> dict[str, Parameter]:
    """Return those of our controllers' options, such as a target, that the user's has open too."""
    if not isinstance(found, partial):
        return {}
    names = inspect.signature(found.func).parameters.keys() - found.keywords.keys()
    return {name: each for name, each in CONTROLLERS.parameters().items() if name in names}


def _made(text: str, found: Any, values: Mapping[str, Any]) -> cs.Controller:
    if isinstance(found, partial):
        try:
            inspect.signature(found.func).bind(**found.keywords, **values)
        except TypeError as error:
            raise InputError(
                f"cannot make {text}: {error}; give its values in brackets, as in Name(gain=2)"
            ) from None
        found = found(**values)
    if not isinstance(found, cs.Controller):
        raise InputError(f"{text} made {found!r}, which is no controller; give it .view and .begin")
    return found
