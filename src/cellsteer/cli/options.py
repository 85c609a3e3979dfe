"""The options that several subcommands share. The library checks their values."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cellsteer import control
from cellsteer.engines import job

WORLD = "World"
AGENTS = "Agents"
CONTROLLER = "Controller"
ROVER = "Rovers"
OUTPUT = "Output"
COMPUTING = "Computing"

Rule = Annotated[
    str,
    Argument(metavar="RULE", help="Such as life, B36/S23, H0HGE1, MLE3s or a .rule file."),
]
RuleOrPattern = Annotated[
    str,
    Argument(
        metavar="RULE|FILE",
        help="A rule, such as life, B36/S23, W110, B2/S/C3, life@n0.01 or 'sirs(infection=0.4)', "
        "a .rule file, a pattern file, or a code such as xq4_153.",
    ),
]
Rules = Annotated[
    Path | None,
    Option(
        metavar="FOLDER",
        help="Where to find the .rule file that RULE or a pattern names.",
        show_default="beside the pattern",
        rich_help_panel=WORLD,
    ),
]
Shape = Annotated[
    str | None,
    Option(
        "--shape",
        "--size",
        metavar="ROWSxCOLUMNS",
        help="Such as 60x100. One number means a square, or the length of a ring.",
        rich_help_panel=WORLD,
    ),
]
Density = Annotated[
    float | None,
    Option(
        help="The share of live cells in a random start of two states.",
        show_default="0.5",
        rich_help_panel=WORLD,
    ),
]
Shares = Annotated[
    str | None,
    Option(
        metavar="S0,S1,...",
        help="The share of each state in a random start. Any states left off the end have none.",
        show_default="equal",
        rich_help_panel=WORLD,
    ),
]
Start = Annotated[
    str | None,
    Option(
        metavar="FILE|single",
        help="A pattern's file or code, a .npy array, a black-and-white PNG, or one live cell.",
        show_default="random",
        rich_help_panel=WORLD,
    ),
]
OwnBoundary = Annotated[
    job.Boundary | None,
    Option(
        help="What lies beyond the edge.",
        show_default="a pattern's own, or periodic",
        rich_help_panel=WORLD,
    ),
]
Steps = Annotated[int, Option(help="How many times the lattice is updated.", rich_help_panel=WORLD)]
Replicas = Annotated[
    int | None, Option(help="How many independent copies to run.", rich_help_panel=WORLD)
]
Move = Annotated[
    control.Move,
    Option(help="Go to any cell, or to a neighbour.", rich_help_panel=AGENTS),
]
Out = Annotated[
    list[Path] | None,
    Option(
        "--out",
        "-o",
        metavar="FILE",
        readable=False,
        help="Write a file in the format that its extension names. May be repeated.",
        rich_help_panel=OUTPUT,
    ),
]
Every = Annotated[
    int,
    Option(help="The stride of the records that --out writes.", rich_help_panel=OUTPUT),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.", rich_help_panel=OUTPUT)]
Seed = Annotated[
    int | None,
    Option(
        min=0,
        help="The same seed gives the same result.",
        show_default="a fresh one",
        rich_help_panel=COMPUTING,
    ),
]
Threads = Annotated[
    int | None,
    Option(help="How many cores to use.", show_default="all", rich_help_panel=COMPUTING),
]
Device = Annotated[job.Device, Option(help="Where to compute.", rich_help_panel=COMPUTING)]
