"""The chart style, and charts as inline SVG and as files.

Keep a chart about as wide as a phone screen. The page's grid puts several side by side.
"""

import io
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import matplotlib
import numpy as np
from cycler import cycler
from markupsafe import Markup
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import Bbox
from PIL import Image

from sepsis_warehouse.rendering.downloads import render_download_links

TEXT_COLOUR, MUTED_COLOUR, GRID_COLOUR = "#1c2733", "#5b6875", "#e3e8ed"
INCREASE_COLOUR, DECREASE_COLOUR = "#c8442f", "#2b76b9"
# After Okabe and Ito's palette, which readers with colour blindness can tell apart.
PALETTE = ["#12395f", "#009e73", "#e08a00", "#cc79a7", "#56b4e9", "#d55e00", "#7d6bb3", "#8a949e"]
PERCENT_FORMATTER = FuncFormatter(lambda fraction, _: f"{round(fraction * 100, 4):g}%")

SYNTHETIC_NOTICE = "Synthetic data, not real patients"

_PIXELS_PER_INCH, _PRINT_DPI = 96, 300
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "sepsis",
    "text.parse_math": False,
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "text.color": TEXT_COLOUR,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.edgecolor": "#aab4be",
    "axes.labelcolor": MUTED_COLOUR,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "grid.color": GRID_COLOUR,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "legend.handlelength": 1.4,
    "xtick.color": MUTED_COLOUR,
    "ytick.color": MUTED_COLOUR,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


class Chart:
    """Draw on `axes` inside the block. Then use the macro `figure` of parts.html, or `save` it.

    Sizes are CSS pixels, and `description` is for screen readers. Other keywords go to `Figure.subplots`.
    Exported files get a legend if the chart has labelled lines and none.

    >>> with Chart("Risk by hour") as chart:
    ...     _ = chart.axes.plot([0, 1], [0.1, 0.3])
    >>> sorted(chart.render_files("Risk", is_synthetic=True))
    ['png', 'svg']
    """

    def __init__(self, description: str, width: int = 400, height: int = 320, **subplots: Any) -> None:
        self.description, self.width, self.height, self._subplots = description, width, height, subplots

    def __enter__(self) -> Self:
        self._rc_context = matplotlib.rc_context(_STYLE)
        self._rc_context.__enter__()
        size = (self.width / _PIXELS_PER_INCH, self.height / _PIXELS_PER_INCH)
        self.figure = Figure(figsize=size, layout="constrained")
        self.axes: Any = self.figure.subplots(**self._subplots)
        return self

    def __exit__(self, error_type: Any, error: Any, traceback: Any) -> None:
        try:
            if error is None and (layout := self.figure.get_layout_engine()):
                # Layout is slower than drawing, so all formats share one layout.
                layout.execute(self.figure)
                self.figure.set_layout_engine(None)
        finally:
            self._rc_context.__exit__(error_type, error, traceback)

    def render_html(self, title: str, is_synthetic: bool) -> Markup:
        """Render the chart as inline SVG, followed by its download links."""
        opening_tag = Markup('<svg class="chart" role="img" aria-label="{}" style="max-width:{}px" ')
        with matplotlib.rc_context(_STYLE):
            # Matplotlib has escaped the text inside.
            svg_body = Markup(self._render_svg(transparent=True).decode().partition("<svg ")[2])
        links = render_download_links(
            title, self.render_files(title, is_synthetic=is_synthetic), is_synthetic
        )
        return opening_tag.format(self.description, round(self.width * 1.3)) + svg_body + links

    def save(self, stem: Path, title: str = "", *, is_synthetic: bool) -> None:
        """Write STEM.svg and STEM.png."""
        for suffix, content in self.render_files(title, is_synthetic=is_synthetic).items():
            stem.with_name(f"{stem.name}.{suffix}").write_bytes(content)

    def render_files(self, title: str = "", *, is_synthetic: bool) -> dict[str, bytes]:
        """Render each file format, by suffix, with the title, legend and any synthetic-data notice."""
        with matplotlib.rc_context(_STYLE), self._annotate(title, is_synthetic) as bounds:
            return {"svg": self._render_svg(bbox_inches=bounds), "png": self._render_png(bounds)}

    @contextmanager
    def _annotate(self, title: str, is_synthetic: bool) -> Iterator[Bbox]:
        """Add the title, legend and notice temporarily, and yield the bounding box in inches."""
        figure, margin = self.figure, 6 / self.width
        for legend in figure.legends:
            # An unanchored legend would move with the bounding box.
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
        wrapped_title = textwrap.fill(title, self.width // 9)
        annotations: list[Artist] = [figure.text(margin, 1, wrapped_title, va="bottom", fontweight="bold")]

        def get_bounds() -> Bbox:
            boxes = [figure.bbox, *(artist.get_window_extent() for artist in annotations)]
            return Bbox.union(boxes).transformed(figure.dpi_scale_trans.inverted())

        has_legend = figure.legends or any(axes.get_legend() for axes in figure.axes)
        if not has_legend and any(axes.get_legend_handles_labels()[0] for axes in figure.axes):
            annotations.append(
                figure.legend(loc="upper left", bbox_to_anchor=(0, 0), ncols=2, columnspacing=1)
            )
        if is_synthetic:
            bottom = get_bounds().y0 / figure.get_figheight()
            annotations.append(
                figure.text(margin, bottom, SYNTHETIC_NOTICE, va="top", color=INCREASE_COLOUR, fontsize=8.5)
            )
        try:
            yield get_bounds().padded(0.05)
        finally:
            for artist in annotations:
                artist.remove()

    def _render_svg(self, **options: Any) -> bytes:
        file = io.BytesIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        self.figure.savefig(file, format="svg", dpi=200, metadata=no_metadata, **options)
        return file.getvalue()

    def _render_png(self, bounds: Bbox) -> bytes:
        tiff, file = io.BytesIO(), io.BytesIO()
        # Quantising the uncompressed image to a palette more than halves the PNG's size.
        self.figure.savefig(tiff, format="tiff", dpi=_PRINT_DPI, bbox_inches=bounds)
        image = Image.open(tiff).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
        # Quantisation averages similar colours, which would leave the background off-white.
        image.putpalette([255 if level > 252 else level for level in image.getpalette() or []])
        image.save(file, "png", dpi=(_PRINT_DPI, _PRINT_DPI))
        return file.getvalue()


def format_risk_axis(axes: Axes, axis: Literal["x", "y"], max_risk: float) -> None:
    """Show percentages from 0 on a square-root scale, since risks are right-skewed."""
    limit = min(1.0, 1.1 * max_risk)
    # Evenly spaced on that scale, then rounded to one significant figure.
    ticks = {float(f"{limit * fraction**2:.1g}") for fraction in (0, 0.22, 0.45, 0.68, 0.9)}
    getattr(axes, f"set_{axis}scale")(
        "function", functions=(lambda risk: np.sqrt(np.maximum(risk, 0)), np.square)
    )
    axes.set(**{f"{axis}ticks": sorted(ticks), f"{axis}lim": (0, limit)})
    getattr(axes, f"{axis}axis").set_major_formatter(PERCENT_FORMATTER)
