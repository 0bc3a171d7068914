"""Each variable's quantiles against those of a normal distribution, for Q-Q plots."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import norm

from sepsis_warehouse.explain.variables import Variable

_PROBABILITIES = np.arange(1, 100, 2) / 100
# With fewer values, the quantiles would be single patients' measurements.
_MIN_VALUE_COUNT = 100
_MIN_DISTINCT_COUNT = 10


def compute_quantiles(features: np.ndarray, variables: Sequence[Variable]) -> pd.DataFrame:
    """Each variable's `value` at the quantile `share`, and the fitted normal's `normal_value` there."""
    rows = []
    for variable in variables:
        values = pd.Series(features[:, variable.current], dtype=float).dropna()
        if len(values) >= _MIN_VALUE_COUNT and values.nunique() >= _MIN_DISTINCT_COUNT:
            observed = values.quantile(_PROBABILITIES)
            normal = norm.ppf(_PROBABILITIES, values.mean(), values.std())
            points = zip(_PROBABILITIES, observed, normal, strict=True)
            rows += [(variable.name, *point, values.skew()) for point in points]
    return pd.DataFrame(rows, columns=["variable", "share", "value", "normal_value", "skewness"])
