"""Matching stays by their keys, and sets of stays by a sketch."""

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.modelling.overlap.matching import match_keys, pair_by_id
from sepsis_warehouse.modelling.overlap.sketch import OVERLAP_Z_SCORE, build_sketch, compute_overlap_z_score


def generate_stays(seed, count=400, first_id=1):
    random, ids = np.random.default_rng(seed), range(first_id, first_id + count)
    return pd.DataFrame(
        {
            "stay_id": [f"S{number}" for number in ids],
            "patient_id": [f"{number:06}" for number in ids],
            "icu_in_at": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 8760, count), "h"),
            "age_years": random.normal(65, 15, count).round(),
            "is_male": random.integers(0, 2, count).astype(float),
        }
    )


@pytest.mark.parametrize("seed", range(1, 6))
def test_other_patients_with_the_same_ids_do_not_match(seed):
    assert not len(match_keys(generate_stays(0), generate_stays(seed)))


def test_other_patients_with_the_same_ids_and_constant_age_do_not_match():
    fitted, stays = (generate_stays(seed).assign(age_years=60.0, is_male=1.0) for seed in (0, 1))
    assert not len(match_keys(fitted, stays))


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize("id_format", ["{}", "MRN-{:08}", "{}.0"])
def test_readmissions_match_by_id_and_date_of_birth(count, id_format):
    fitted, other_patients = generate_stays(0), generate_stays(1, first_id=1000)
    earlier = fitted.head(count)
    readmissions = earlier.assign(
        stay_id=[f"S{9000 + index}" for index in range(count)],
        patient_id=earlier["patient_id"].astype(int).map(id_format.format),
        icu_in_at=earlier["icu_in_at"] + pd.Timedelta(days=1100),
        age_years=earlier["age_years"] + 3,
    )
    assert set(match_keys(fitted, pd.concat([readmissions, other_patients], ignore_index=True))) == set(
        range(count)
    )


def test_stays_without_values_match_by_admission_time_under_new_ids():
    fitted = generate_stays(0, count=50)
    assert len(set(match_keys(fitted, fitted.assign(stay_id="x", patient_id="y")))) == 50


def test_letters_distinguish_ids_that_have_a_counterpart_with_them():
    pairs = pair_by_id(pd.Series(["a-01", "B1", "no digits"]), pd.Series(["A1", "none either"]))
    assert pairs[["stay_index", "fitted_index"]].to_numpy().tolist() == [[0, 0]]


@pytest.mark.parametrize("seed", range(5))
def test_sketch_detects_a_partial_overlap_and_no_single_stay(seed):
    fitted, others = np.random.default_rng(seed).integers(-(2**63), 2**63 - 1, (2, 4000))
    sketch = build_sketch(fitted)
    assert compute_overlap_z_score(sketch, np.append(fitted[:2000], others[:2000])) > OVERLAP_Z_SCORE
    assert compute_overlap_z_score(sketch, others) < OVERLAP_Z_SCORE
    assert compute_overlap_z_score(sketch, fitted[:4]) < OVERLAP_Z_SCORE
