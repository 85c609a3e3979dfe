"""Options that come from the parameters of a class, or of all that a registry holds."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import partial, update_wrapper
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from numpy.typing import ArrayLike
from typer import Option

from cellsteer.base.errors import InputError
from cellsteer.base.parameters import REQUIRED, Parameter
from cellsteer.base.registry import Registry
from cellsteer.cli.starts import read_target

Command = Callable[..., None]
Thing = TypeVar("Thing")


def with_options(command: Command, parameters: Mapping[str, Parameter], panel: str) -> Command:
    """Give a command that takes `**given` an option for each parameter. One left out is None."""
    own = inspect.signature(command).parameters
    if taken := own.keys() & parameters.keys():
        raise TypeError(f"{min(taken)} is an option of {command.__name__} already; rename it")
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, parameter in parameters.items()
        if (option := _option(parameter, panel))
    ]
    return signed(command, [*(p for p in own.values() if p.kind is not p.VAR_KEYWORD), *added])


def with_registry(
    command: Command, registry: Registry[Any], panel: str, shared: Collection[str] = ()
) -> Command:
    """List the names in the help of the parameter that chooses, and add the things' options.

    That parameter is named as the registry's noun. The command has the `shared` options already.
    """
    own = dict(inspect.signature(command).parameters)
    stated, original = get_args(own[registry.noun].annotation)
    choice = copy(original)
    choice.help = f"{choice.help} One of {', '.join(registry.names)}."
    own[registry.noun] = own[registry.noun].replace(annotation=Annotated[stated, choice])
    parameters = {
        name: _described(registry, name) for name in registry.parameters() if name not in shared
    }
    return with_options(signed(command, list(own.values())), parameters, panel)


def chosen(registry: Registry[Thing], name: str, given: Mapping[str, Any]) -> "partial[Thing]":
    """Return what makes the one thing that a command uses, refusing the options of others."""
    with naming_options(registry):
        registry.require_used([name], given)
    return maker(registry, name, given)


def maker(registry: Registry[Thing], name: str, given: Mapping[str, Any]) -> "partial[Thing]":
    """Return what makes a thing from those options that it takes, having checked their values."""
    values = option_values(registry.parameters(name), given)
    with naming_options(registry):
        make = registry.maker(name, values)
        make()
    return make


def option_values(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return what was given for these parameters, with an array in place of each file of one."""
    return {
        name: read_target(Path(given[name])) if parameter.type == ArrayLike else given[name]
        for name, parameter in parameters.items()
        if given.get(name) is not None
    }


def given_values(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that were not left out, as JSON can hold them."""
    return {
        name: str(value) if isinstance(value, Path) else value
        for name, value in given.items()
        if value is not None
    }


def settings_of(registry: Registry[Any], given: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Return the options of these things, or of all, with defaults for those left out."""
    options = {name: p for name, p in registry.parameters(*names).items() if _is_option(p)}
    defaults = {name: p.default for name, p in options.items() if p.default is not REQUIRED}
    return given_values(defaults) | given_values(given)


def _is_option(parameter: Parameter) -> bool:
    """Say whether text can give its value. Any other parameter keeps its default."""
    plain = parameter.type in (bool, int, float, str, Path, ArrayLike)
    return plain or get_origin(parameter.type) in (Literal, tuple)


def _described(registry: Registry[Any], name: str) -> Parameter:
    """Say whose parameter it is, and show a default only if they agree on it."""
    owners = registry.owners(name)
    first, *others = (registry.parameters(owner)[name] for owner in owners)
    default = first.default if all(other.default == first.default for other in others) else None
    return first._replace(help=f"For {', '.join(owners)}. {first.help}", default=default)


def _option(parameter: Parameter, panel: str) -> Any:
    if not _is_option(parameter):
        return None
    stated, default, text = parameter
    shown = default is not None and default is not REQUIRED and str(default)
    option = partial(Option, show_default=shown, rich_help_panel=panel)
    if stated == ArrayLike:
        text += " Give a pattern's file or code, a .npy array or a PNG."
        return Annotated[Path | None, option(help=text, metavar="FILE", readable=False)]
    return Annotated[stated | None, option(help=text)]


def signed(command: Command, parameters: list[inspect.Parameter]) -> Command:
    """Return a copy of the command, in which Typer finds these parameters."""

    def copied(**arguments: object) -> None:
        command(**arguments)

    vars(update_wrapper(copied, command))["__signature__"] = inspect.Signature(parameters)
    copied.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return copied


@contextmanager
def naming_options(registry: Registry[Any]) -> Iterator[None]:
    """Spell parameters in a refusal as their options, where no plain word could be meant."""
    try:
        yield
    except InputError as error:
        message = str(error)
        for name in registry.parameters():
            pattern = (
                rf"\b{name}\b" if "_" in name else rf"^{name}(?==| belongs)|\b{name}(?=; give)"
            )
            message = re.sub(pattern, f"--{name.replace('_', '-')}", message)
        raise InputError(message) from error
