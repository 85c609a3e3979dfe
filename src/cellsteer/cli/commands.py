"""The list of subcommands, and the options that come before one."""

from typing import Annotated

import typer

from cellsteer.base.parameters import parameters_of
from cellsteer.base.version import __version__
from cellsteer.cli.app import app
from cellsteer.cli.compare import compare
from cellsteer.cli.control import control
from cellsteer.cli.evolve import evolve
from cellsteer.cli.guard import guarded
from cellsteer.cli.image import image
from cellsteer.cli.learn import OPTIONS as LEARNING
from cellsteer.cli.learn import learn
from cellsteer.cli.models import models
from cellsteer.cli.options import AGENTS, CONTROLLER, ROVER
from cellsteer.cli.parameters import with_options, with_registry
from cellsteer.cli.particles import particles
from cellsteer.cli.reach import reach
from cellsteer.cli.reproduce import reproduce
from cellsteer.cli.rover import rover
from cellsteer.cli.run import run
from cellsteer.cli.score import score
from cellsteer.cli.steer import steer
from cellsteer.cli.sweep import sweep
from cellsteer.cli.tasks import TASK
from cellsteer.control.agents import AgentOptions
from cellsteer.control.names import CONTROLLERS
from cellsteer.evolution.names import TASKS
from cellsteer.planning.rovers.names import ROVERS


def commands() -> typer.Typer:
    """Return the command, with options for all that the registries hold."""
    tree = typer.Typer(
        callback=cellsteer,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    steer_by_name = with_registry(steer, CONTROLLERS, CONTROLLER)
    for command in (
        run,
        models,
        with_options(learn, LEARNING, AGENTS),
        with_options(steer_by_name, parameters_of(AgentOptions), AGENTS),
        reach,
        with_options(
            with_registry(compare, CONTROLLERS, CONTROLLER), parameters_of(AgentOptions), AGENTS
        ),
        control,
        with_registry(score, TASKS, TASK),
        with_registry(evolve, TASKS, TASK),
        particles,
        with_registry(rover, ROVERS, ROVER, shared=("reward", "discount")),
        sweep,
        reproduce,
        app,
    ):
        tree.command()(guarded(command))
    tree.add_typer(image, name="image")
    return tree


def _show_version(asked: bool) -> None:
    if asked:
        print(f"cellsteer {__version__}")
        raise typer.Exit


def cellsteer(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Simulate cellular automata, and steer them with agents that learn."""
