"""One code's quantiles against its plausible range, as a picture that fits in a table's cell."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

# In percent of the width, which leaves a margin for what lies outside the range.
_RANGE_START, _RANGE_END = 14, 86


def draw_box_plot(quantiles: Sequence[float], lowest: float, highest: float) -> Markup:
    """`quantiles` are the 5th, 25th, 50th, 75th and 95th percentiles."""
    values = np.array([lowest, highest, *quantiles])
    # On a linear axis, most labs would lie in the first twentieth of their range.
    if 0 <= lowest < highest / 20:
        values = np.arcsinh(values / max(lowest, highest / 1000))
    scaled = _RANGE_START + (_RANGE_END - _RANGE_START) * (values[2:] - values[0]) / (values[1] - values[0])
    low, q1, median, q3, high = scaled.clip(1, 99)
    return Markup(
        '<span class="box-plot" aria-hidden="true"><i class="range" style="left:{}%;width:{}%"></i>'
        '<i class="whisker" style="left:{:.1f}%;width:{:.1f}%"></i>'
        '<i class="box" style="left:{:.1f}%;width:{:.1f}%"></i>'
        '<i class="median" style="left:{:.1f}%"></i></span>'
    ).format(_RANGE_START, _RANGE_END - _RANGE_START, low, high - low, q1, q3 - q1, median)
