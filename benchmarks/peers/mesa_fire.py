"""The forest fire in Mesa, with an agent for each cell."""

import mesa
import numpy as np
from mesa.discrete_space import FixedAgent, OrthogonalVonNeumannGrid

from benchmarks.harness import Cells
from benchmarks.peers.many_states import EMPTY, FIRE, TREE


class Patch(FixedAgent):
    def decide(self) -> None:
        if self.state == TREE:
            beside = any(patch.state == FIRE for patch in self.neighbours)
            self.following = FIRE if beside or self.random.random() < self.model.lightning else TREE
        else:
            grows = self.state == EMPTY and self.random.random() < self.model.growth
            self.following = TREE if grows else EMPTY

    def change(self) -> None:
        self.state = self.following


class Forest(mesa.Model):
    def __init__(self, start: Cells, growth: float, lightning: float) -> None:
        super().__init__(seed=0)
        self.growth, self.lightning = growth, lightning
        self.grid = OrthogonalVonNeumannGrid(start.shape, torus=True, random=self.random)
        for cell in self.grid.all_cells:
            patch = Patch(self)
            patch.cell, patch.state = cell, int(start[cell.coordinate])
        for patch in self.agents:
            patch.neighbours = list(patch.cell.neighborhood.agents)

    def run(self, steps: int) -> Cells:
        for _ in range(steps):
            self.agents.do("decide")
            self.agents.do("change")
        return np.array([patch.state for patch in self.agents], np.uint8)
