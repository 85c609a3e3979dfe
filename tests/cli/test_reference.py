"""The manual's page on the command leaves nothing out."""

import re
from pathlib import Path

from typer.main import get_command

from cellsteer.cli.commands import commands

PAGE = Path(__file__).parents[2] / "docs" / "command.md"
SECTIONS = {
    "run": ["Simulate"],
    "learn": ["Simulate", "Worlds", "Learn and steer"],
    "steer": ["Simulate", "Worlds", "Learn and steer", "Controllers"],
    "compare": ["Simulate", "Worlds", "Learn and steer", "Controllers", "Compare"],
    "reach": ["Simulate", "Worlds", "Reach"],
}


def options_of(command):
    for parameter in command.params:
        yield from (name for name in parameter.opts if name.startswith("--"))
    for subcommand in getattr(command, "commands", {}).values():
        yield from options_of(subcommand)


def test_every_option_is_in_the_section_of_its_subcommand():
    parts = re.split(r"^## (.+)$", PAGE.read_text(encoding="utf-8"), flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    for name, command in get_command(commands()).commands.items():
        titles = ["Shared options", *SECTIONS.get(name, [name.capitalize()])]
        described = re.findall(r"--[a-z-]+", " ".join(sections[title] for title in titles))
        assert set(options_of(command)) <= set(described), name
