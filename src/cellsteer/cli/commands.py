"""The list of subcommands, and the options that come before one."""

from typing import Annotated

import typer

from cellsteer.base.version import __version__
from cellsteer.cli.app import app
from cellsteer.cli.evolve import evolve
from cellsteer.cli.guard import guarded
from cellsteer.cli.image import image
from cellsteer.cli.learn import learn
from cellsteer.cli.particles import particles
from cellsteer.cli.reach import reach
from cellsteer.cli.reproduce import reproduce
from cellsteer.cli.rover import rover
from cellsteer.cli.run import run
from cellsteer.cli.score import score
from cellsteer.cli.steer import steer
from cellsteer.cli.sweep import sweep

commands = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (run, learn, steer, reach, score, evolve, particles, rover, sweep, reproduce, app):
    commands.command()(command)
commands.add_typer(image, name="image")
for registered in (*commands.registered_commands, *image.registered_commands):
    assert registered.callback is not None
    registered.callback = guarded(registered.callback)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"cellsteer {__version__}")
        raise typer.Exit


@commands.callback()
def cellsteer(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Simulate two-state cellular automata, and steer them with agents that learn."""
