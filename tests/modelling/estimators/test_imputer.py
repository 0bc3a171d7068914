import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer

from sepsis_warehouse.modelling.estimators.imputer import MedianImputer


@pytest.mark.parametrize("convert", [np.float32, np.float64, lambda rows: pd.DataFrame(rows).add_prefix("x")])
def test_median_imputer_equals_simple_imputer(convert):
    random = np.random.default_rng(0)
    rows = np.where(random.random((40, 6)) < [0, 0.2, 0.5, 0.5, 0.9, 1], np.nan, random.normal(size=(40, 6)))
    plain = SimpleImputer(strategy="median", keep_empty_features=True).fit(convert(rows[:30]))
    ours = MedianImputer().fit(convert(rows[:30]))
    np.testing.assert_array_equal(ours.transform(convert(rows)), plain.transform(convert(rows)), strict=True)
    assert list(ours.get_feature_names_out()) == list(plain.get_feature_names_out())
