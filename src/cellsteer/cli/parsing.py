"""Turn the text of an option into numbers."""

import re

from cellsteer.base.errors import InputError


def parse_sides(option: str, text: str, example: str) -> tuple[int, ...]:
    """Read `60`, `60x100` or `60,100`."""
    try:
        return tuple(map(int, re.split(r"[xX,\N{MULTIPLICATION SIGN}]", text)))
    except ValueError:
        raise InputError(
            f"{option} {text!r} is not a shape; write whole numbers, such as {example}"
        ) from None


def parse_shape(text: str, dimensions: int) -> tuple[int, ...]:
    """Read a lattice's sides. A single number serves for every side."""
    sides = parse_sides("--shape", text, "100 or 60x100")
    if len(sides) not in (1, dimensions):
        raise InputError(
            f"--shape {text!r} has {len(sides)} sides, but the grid is {dimensions}-dimensional; "
            f"write {'x'.join(['100'] * dimensions)}, for example"
        )
    return sides * (dimensions // len(sides))


def parse_list(text: str) -> list[str]:
    """Split at commas or spaces, in a list's brackets or bare."""
    return re.split(r"\s*,\s*|\s+", text.strip("[] \n"))


def parse_numbers(option: str, text: str, example: str = "0.5 or 0.5,1,0") -> list[float]:
    try:
        return list(map(float, parse_list(text)))
    except ValueError:
        raise InputError(
            f"{option} {text!r} is not a number or a list of them; write it as {example}"
        ) from None


def parse_sizes(option: str, text: str) -> list[int]:
    """Read whole numbers, written as for `parse_list`."""
    numbers = parse_numbers(option, text, example="149,599")
    if not all(number.is_integer() for number in numbers):
        raise InputError(f"{option} {text!r} must hold whole numbers; write it as 149,599")
    return list(map(int, numbers))
