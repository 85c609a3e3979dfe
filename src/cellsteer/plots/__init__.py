"""Pictures of lattices and of series. Every function takes plain arrays.

Importing this package loads Matplotlib. It changes none of Matplotlib's settings.
"""

from cellsteer.plots.animation import MAX_FRAMES, save_animation
from cellsteer.plots.colours import state_colours
from cellsteer.plots.curves import density, probabilities, shares
from cellsteer.plots.decisions import state_values
from cellsteer.plots.figures import PALETTE, figure, literal, save_figure
from cellsteer.plots.lattices import lattice, space_time
from cellsteer.plots.missions import harvest, save_mission
from cellsteer.plots.optima import least_distances
from cellsteer.plots.particles import filtered
from cellsteer.plots.plans import control_plan
from cellsteer.plots.scores import accuracy, fitness
from cellsteer.plots.strategies import reach
from cellsteer.plots.sweeps import sweep
from cellsteer.plots.terrains import paths, terrain, value_map

__all__ = [
    "MAX_FRAMES",
    "PALETTE",
    "accuracy",
    "control_plan",
    "density",
    "figure",
    "filtered",
    "fitness",
    "harvest",
    "lattice",
    "least_distances",
    "literal",
    "paths",
    "probabilities",
    "reach",
    "save_animation",
    "save_figure",
    "save_mission",
    "shares",
    "space_time",
    "state_colours",
    "state_values",
    "sweep",
    "terrain",
    "value_map",
]
