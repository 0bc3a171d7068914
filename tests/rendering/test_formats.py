import numpy as np
import pytest

from sepsis_warehouse.rendering import formats


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (37.149, "37.1"),
        (0.004567, "0.00457"),
        (1234.5, "1,234"),
        (-2.0, "−2"),
        (-0.0, "0"),
        (None, "–"),
        (np.nan, "–"),
    ],
)
def test_format_number_keeps_three_significant_figures(value, expected):
    assert formats.format_number(value) == expected
