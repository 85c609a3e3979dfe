"""What the figures of the rover's sections share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cellsteer.base.checks import Floats
from cellsteer.studies.drawing import keep_sharp, name_panel


def value_rows(panels: Mapping[str, Floats]) -> pd.DataFrame:
    rows = [
        (title, *place, value)
        for title, values in panels.items()
        for place, value in np.ndenumerate(values)
    ]
    return pd.DataFrame(rows, columns=["panel", "row", "column", "value"])


def finish_map(ax: Axes, title: str) -> None:
    name_panel(ax, title)
    keep_sharp(ax)
    ax.set(xticks=[], yticks=[])
