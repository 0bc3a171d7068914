import numpy as np

from sepsis_warehouse.explain.distributions import compute_quantiles


def test_compute_quantiles_matches_normal_and_skips_small_samples(held_out, variables):
    table = compute_quantiles(held_out[0].to_numpy(), variables).query("variable == 'temperature'")

    np.testing.assert_allclose(table["value"], table["normal_value"], atol=0.15)
    assert compute_quantiles(held_out[0].to_numpy()[:50], variables).empty
