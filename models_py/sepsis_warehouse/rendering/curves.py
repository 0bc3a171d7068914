"""ROC and precision-recall curves. `scores` maps each legend entry to its scores, the main model first.

`axis_suffix` follows each axis label, to give the unit of analysis.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import precision_recall_curve, roc_curve

from sepsis_warehouse.rendering.charts import MUTED_COLOUR, PERCENT_FORMATTER, TEXT_COLOUR, Chart

_MAX_POINT_COUNT = 400
_LEGEND: dict[str, Any] = {"loc": "outside lower center", "ncols": 2, "columnspacing": 1}


def plot_roc_curves(
    labels: ArrayLike,
    scores: Mapping[str, ArrayLike],
    *,
    dashed: Collection[str] = (),
    operating_point: tuple[float, float] | None = None,
    axis_suffix: str = "",
) -> Chart:
    """`operating_point` is the alert threshold's (1 - specificity, sensitivity)."""
    with Chart("ROC curves", 370, 350 + 10 * len(scores)) as chart:
        chart.axes.plot([0, 1], [0, 1], color=MUTED_COLOUR, linewidth=0.6, linestyle=":", label="Chance")
        curves = {name: roc_curve(labels, score)[:2] for name, score in scores.items()}
        _draw_curves(chart.axes, curves, dashed, operating_point)
        chart.axes.set(
            xlabel=f"1 − specificity{axis_suffix}",
            ylabel=f"Sensitivity{axis_suffix}",
            ylim=(0, 1.01),
        )
        chart.figure.legend(**_LEGEND)
    return chart


def plot_precision_recall_curves(
    labels: ArrayLike,
    scores: Mapping[str, ArrayLike],
    *,
    dashed: Collection[str] = (),
    operating_point: tuple[float, float] | None = None,
    axis_suffix: str = "",
) -> Chart:
    """`operating_point` is the alert threshold's (sensitivity, precision)."""
    with Chart("Precision-recall curves", 370, 350 + 10 * len(scores)) as chart:
        chart.axes.axhline(
            np.mean(np.asarray(labels)), color=MUTED_COLOUR, linewidth=0.6, linestyle=":", label="Chance"
        )
        curves = {}
        for name, score in scores.items():
            precision, recall, _ = precision_recall_curve(labels, score, drop_intermediate=True)
            # Precision is unstable at very low recall.
            curves[name] = (recall[recall >= 0.02], precision[recall >= 0.02])
        _draw_curves(chart.axes, curves, dashed, operating_point, drawstyle="steps-post")
        chart.axes.set(
            xlabel=f"Sensitivity (recall){axis_suffix}",
            ylabel=f"Precision (PPV){axis_suffix}",
            ylim=(0, None),
        )
        chart.figure.legend(**_LEGEND)
    return chart


def _draw_curves(
    axes: Any, curves: dict[str, Any], dashed: Collection[str], operating_point: Any, **line_style: Any
) -> None:
    for index, (name, (x, y)) in enumerate(curves.items()):
        indices = np.unique(np.linspace(0, len(x) - 1, _MAX_POINT_COUNT).round().astype(int))
        style = {"linewidth": 2.2, "zorder": 3} if index == 0 else {"linewidth": 1.2}
        axes.plot(x[indices], y[indices], "--" if name in dashed else "-", label=name, **style, **line_style)
    if operating_point is not None:
        axes.plot(
            *operating_point,
            "o",
            color=TEXT_COLOUR,
            markerfacecolor="white",
            markersize=7,
            zorder=4,
            label="Alert threshold",
        )
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PERCENT_FORMATTER)
    axes.yaxis.set_major_formatter(PERCENT_FORMATTER)
