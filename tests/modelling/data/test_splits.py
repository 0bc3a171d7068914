import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.modelling.data.splits import (
    assign_patient_folds,
    sample_patient_fraction,
)


@pytest.mark.parametrize("seed", range(3))
def test_splits_are_grouped_by_patient_and_stratified(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"patient": random.integers(200, size=2000), "label": random.random(2000) < 0.03})
    rows["fold"] = assign_patient_folds(rows["patient"], rows["label"], 5, seed)
    rows["is_test"] = sample_patient_fraction(rows["patient"], rows["label"], 0.25, seed)
    assert (rows.groupby("patient")[["fold", "is_test"]].nunique() == 1).all(axis=None)
    cases = rows[rows["label"]].drop_duplicates("patient")
    assert np.ptp(cases["fold"].value_counts()) <= 1
    assert cases["is_test"].sum() == np.ceil(len(cases) / 4)
