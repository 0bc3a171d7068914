import numpy as np
import pytest

from sepsis_warehouse.modelling.estimators.thresholds import find_alert_rate_threshold


@pytest.mark.parametrize("rate", [0.001, 0.1, 0.5, 0.99])
def test_alert_rate_threshold_is_the_lowest_within_the_rate(rate):
    random = np.random.default_rng(0)
    score, weight = random.random(300).round(1), random.integers(1, 5, 300)
    allowed = [
        cutoff for cutoff in [*np.unique(score), 2] if np.average(score >= cutoff, weights=weight) <= rate
    ]
    np.testing.assert_array_equal(
        score >= find_alert_rate_threshold(score, rate, weight), score >= min(allowed)
    )
