"""This module is the processor's `Backend`."""

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.circuits.compiling import stepper_for
from cellsteer.engines.cpu import bit_sliced, staged
from cellsteer.engines.cpu.running import run
from cellsteer.engines.cpu.starts import random_cells
from cellsteer.engines.cpu.stepwise import PackedReplicas
from cellsteer.engines.cpu.trials import tally
from cellsteer.rules import Rule

__all__ = ["compile_rule", "empty", "random_cells", "run", "stepwise", "tally"]

stepwise = PackedReplicas


def empty(shape: tuple[int, ...], what: str) -> Cells:
    return np.empty(shape, np.uint8)


def compile_rule(rule: Rule) -> None:
    if bit_sliced.supports(rule) and not rule.probabilistic:
        stepper_for(rule)
    elif staged.supports(rule) and (stages := staged.stages_of(rule)):
        stepper_for(stages.rule)
