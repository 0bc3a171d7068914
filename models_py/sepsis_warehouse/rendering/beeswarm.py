"""The SHAP beeswarm (Lundberg et al. 2020)."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from sepsis_warehouse.rendering.charts import (
    DECREASE_COLOUR,
    GRID_COLOUR,
    INCREASE_COLOUR,
    MUTED_COLOUR,
    TEXT_COLOUR,
    Chart,
)

_MISSING_COLOUR = "#c3cad1"
_COLOUR_MAP = LinearSegmentedColormap.from_list(
    "value", [DECREASE_COLOUR, "#a98bc0", INCREASE_COLOUR]
).with_extremes(bad=_MISSING_COLOUR)
_BIN_COUNT = 80


def plot_beeswarm(shap: pd.DataFrame, values: pd.DataFrame, *, max_row_count: int = 12) -> Chart:
    """Plot the columns of `shap` with the largest mean magnitude, coloured by rank in `values`.

    The column names of both frames are the display names. A missing value is grey.
    """
    names = list(shap.abs().mean().nlargest(max_row_count).index)
    edges = np.linspace(shap[names].min().min(), shap[names].max().max(), _BIN_COUNT)
    with Chart("SHAP values of the leading variables", width=430, height=90 + 38 * len(names)) as chart:
        axes = chart.axes
        for row, name in enumerate(names):
            dots = axes.scatter(
                shap[name],
                row + _compute_offsets(np.digitize(shap[name], edges)),
                c=values[name].rank(pct=True),
                cmap=_COLOUR_MAP,
                vmin=0,
                vmax=1,
                s=7,
                linewidths=0,
                plotnonfinite=True,
                rasterized=True,
            )
            # A label beside the dots would take most of a phone screen's width.
            axes.text(
                0, row - 0.24, name, transform=axes.get_yaxis_transform(), va="bottom", color=TEXT_COLOUR
            )
            axes.axhline(row + 0.33, color=GRID_COLOUR, linewidth=0.6)
        axes.plot([], [], "o", color=_MISSING_COLOUR, label="Not measured")
        axes.axvline(0, color=MUTED_COLOUR, linewidth=0.6, zorder=0)
        axes.set(yticks=[], ylim=(len(names) - 0.5, -0.8), xlabel="SHAP value (log-odds)")
        axes.spines["left"].set_visible(False)
        axes.grid(False)
        colour_bar = chart.figure.colorbar(
            dots, location="top", ticks=[0, 1], aspect=30, shrink=0.5, pad=0.01
        )
        colour_bar.set_ticklabels(["Low value", "High value"])
        colour_bar.ax.spines["outline"].set_visible(False)
    return chart


def _compute_offsets(bins: np.ndarray) -> np.ndarray:
    """Compute vertical offsets that stack each bin's dots on alternate sides of their row."""
    rank = pd.Series(bins).groupby(bins).cumcount().to_numpy()
    offset = np.ceil(rank / 2) * np.where(rank % 2, 1, -1)
    return 0.24 * offset / max(np.abs(offset).max(), 4)
