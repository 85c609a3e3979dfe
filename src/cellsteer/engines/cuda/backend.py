"""This module is the GPU's `Backend`."""

from typing import NoReturn

from cellsteer.base.checks import Cells
from cellsteer.base.streams import Keys
from cellsteer.engines.cuda.gpu import connect
from cellsteer.engines.cuda.running import run
from cellsteer.engines.cuda.starts import random_cells
from cellsteer.engines.cuda.trials import tally
from cellsteer.engines.job import Job, not_on_gpu
from cellsteer.rules import Rule

__all__ = ["compile_rule", "empty", "random_cells", "run", "stepwise", "tally"]


def empty(shape: tuple[int, ...], what: str) -> Cells:
    cells: Cells = connect().claim(shape, what)
    return cells


def stepwise(rule: Rule, shape: tuple[int, ...], keys: Keys, region: Cells, job: Job) -> NoReturn:
    raise not_on_gpu("controllers, which run in Python")


def compile_rule(rule: Rule) -> None:
    """Each job chooses its circuit by its size."""
