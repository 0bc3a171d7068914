"""The flow diagram, the survival curves and SOFA over time."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from sepsis_warehouse.cohort.conditions import get_condition_label
from sepsis_warehouse.cohort.groups import Group
from sepsis_warehouse.cohort.sofa import LAST_HOUR
from sepsis_warehouse.rendering.charts import MUTED_COLOUR, PALETTE, PERCENT_FORMATTER, TEXT_COLOUR, Chart

_WIDTH, _LINE_HEIGHT = 480, 17
_COLOURS, _GREY = PALETTE[:-1], PALETTE[-1]
# Line styles distinguish the groups in greyscale print.
_LINE_STYLES = ["-", "--", "-.", (0, (1, 1))]
_MAX_BAND_COUNT = 4


def plot_flow_diagram(flow: pd.DataFrame, database_names: str, notes: Sequence[str]) -> Chart:
    steps = flow.to_dict("records")
    names = [
        f"{steps[0]['step']} in {database_names}",
        *(get_condition_label(step["step"]) for step in steps[1:]),
    ]
    texts = [textwrap.wrap(name, 37, max_lines=6, placeholder=" …") for name in names]
    gap, width = 3 * _LINE_HEIGHT + 22, 296
    heights = [(len(lines) + 1) * _LINE_HEIGHT + 14 for lines in texts]
    total = sum(heights) + gap * (len(steps) - 1)
    with _create_chart("The stays that remain after each condition", total + 12, notes) as chart:
        axes, top = chart.axes, 0
        axes.set(xlim=(-1, _WIDTH + 1), ylim=(total + 1, -1))
        axes.set_axis_off()
        for index, (step, lines, height) in enumerate(zip(steps, texts, heights, strict=True)):
            if index:
                reasons = [f"{step['excluded']:,} not eligible", f"{step['unknown']:,} not evaluable"]
                heading = f"{step['excluded'] + step['unknown']:,} excluded"
                _draw_arrow(axes, (width / 2, top - gap), (width / 2, top))
                _draw_arrow(axes, (width / 2, top - gap / 2), (width + 20, top - gap / 2))
                _draw_box(
                    axes, (width + 20, top - gap + 4, _WIDTH - width - 20, gap - 8), [heading, *reasons], 0
                )
            size = f"{_pluralize(step['stays'], 'stay')}, {_pluralize(step['patients'], 'patient')}"
            _draw_box(axes, (0, top, width, height), [*lines, size], len(lines), fill="#eaf1f8")
            top += height + gap
    return chart


def plot_survival(
    curves: pd.DataFrame, groups: Sequence[Group], days: Sequence[int], notes: Sequence[str]
) -> Chart:
    with _create_risk_table_chart("Kaplan-Meier survival from ICU admission", curves, notes) as chart:
        axes = chart.axes[0]
        for curve, style in _iterate_series(curves, groups):
            known = curve.dropna(subset="survival")
            # A death at admission is a step down from 100% too.
            axes.step([0, *known["day"]], [1, *known["survival"]], where="post", **style)
            if has_bands(curves):
                _draw_band(axes, known["day"], known["low"], known["high"], style, step="post")
        axes.set(ylim=(0, 1.02), xticks=days, xlabel="Days since ICU admission", ylabel="Survival")
        axes.yaxis.set_major_formatter(PERCENT_FORMATTER)
        _draw_risk_table(chart, "Number at risk", curves[curves["day"].isin(days)], groups, "day", "at_risk")
    return chart


def plot_sofa_trajectories(points: pd.DataFrame, groups: Sequence[Group], notes: Sequence[str]) -> Chart:
    points = points.assign(day=points["hour"] / 24)
    with _create_risk_table_chart("Median SOFA over the first week", points, notes) as chart:
        axes = chart.axes[0]
        for line, style in _iterate_series(points, groups):
            axes.plot(line["day"], line["median"], **style)
            if has_bands(points):
                _draw_band(axes, line["day"], line["q1"], line["q3"], style)
        axes.set(xticks=range(LAST_HOUR // 24 + 1), xlabel="Days since ICU admission", ylabel="SOFA, points")
        axes.set_ylim(0, max(4, axes.get_ylim()[1]))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5]))
        _draw_risk_table(chart, "Stays in the ICU", points[points["hour"] % 24 == 0], groups, "day", "stays")
    return chart


@contextmanager
def _create_chart(description: str, height: float, notes: Sequence[str], **subplots: Any) -> Iterator[Chart]:
    """Create a chart with `notes` inside the figure, so that exported files include them."""
    lines = [line for note in notes for line in textwrap.wrap(note, 68)]
    with Chart(description, _WIDTH, round(height + len(lines) * _LINE_HEIGHT), **subplots) as chart:
        if lines:
            chart.figure.supxlabel("\n".join(lines), x=0.01, ha="left", color=MUTED_COLOUR, fontsize=8.5)
        yield chart


def _create_risk_table_chart(
    description: str, rows: pd.DataFrame, notes: Sequence[str]
) -> AbstractContextManager[Chart]:
    table_height = (2 * rows["group"].nunique() + 0.4) * _LINE_HEIGHT
    return _create_chart(description, 350 + table_height, notes, nrows=2, height_ratios=[260, table_height])


def _iterate_series(
    rows: pd.DataFrame, groups: Sequence[Group]
) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Yield each group's rows and line style."""
    for index, group in enumerate(groups):
        if len(group_rows := rows[rows["group"] == group.name]):
            colour = _GREY if group.is_unknown else _COLOURS[index % len(_COLOURS)]
            yield group_rows, {"color": colour, "linestyle": _LINE_STYLES[index % len(_LINE_STYLES)]}


def has_bands(rows: pd.DataFrame) -> bool:
    return rows["group"].nunique() <= _MAX_BAND_COUNT


def _draw_band(
    axes: Axes, x: pd.Series, low: pd.Series, high: pd.Series, style: dict[str, Any], **options: Any
) -> None:
    axes.fill_between(x, low, high, color=style["color"], alpha=0.14, linewidth=0, **options)


def _draw_risk_table(
    chart: Chart, title: str, rows: pd.DataFrame, groups: Sequence[Group], x: str, count: str
) -> None:
    """Draw a row of counts per group, below its name and line sample, which also serve as the legend."""
    curve_axes, axes = chart.axes
    last = rows[x].max()
    for subplot in (curve_axes, axes):
        subplot.set_xlim(-0.045 * last, 1.045 * last)
    axes.set_axis_off()
    axes.set(title=title, ylim=(2 * rows["group"].nunique() - 0.4, -0.6))
    for index, (group_rows, style) in enumerate(_iterate_series(rows, groups)):
        name = textwrap.shorten(group_rows["group"].iloc[0], 52, placeholder=" …")
        axes.plot([-0.04 * last, 0.04 * last], [2 * index] * 2, **style)
        axes.text(0.06 * last, 2 * index, name, va="center", in_layout=False)
        for position, number in zip(group_rows[x], group_rows[count], strict=True):
            axes.text(position, 2 * index + 0.9, f"{number:,}", ha="center", va="center", color=MUTED_COLOUR)


def _draw_box(
    axes: Axes, area: tuple[int, ...], lines: Sequence[str], bold_index: int, fill: str = "white"
) -> None:
    left, top, width, height = area
    axes.add_patch(
        Rectangle((left, top), width, height, facecolor=fill, edgecolor=MUTED_COLOUR, linewidth=0.8)
    )
    for index, line in enumerate(lines):
        weight = "bold" if index == bold_index else "normal"
        y = top + 7 + (index + 0.5) * _LINE_HEIGHT
        axes.text(left + width / 2, y, line, ha="center", va="center", fontweight=weight, in_layout=False)


def _draw_arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": TEXT_COLOUR, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)


def _pluralize(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
