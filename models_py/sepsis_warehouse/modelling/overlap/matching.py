"""Matches a warehouse's stays to a run's, by their values and by their keys.

Both sides are tables like `read_stays`. The run's also has each stay's list of `signatures`.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import binom

from sepsis_warehouse.modelling.overlap.signatures import Signatures

# Among thousands of stays one window or two prefixes are equal by chance, so a match takes two windows, three
# prefixes, or a window and two prefixes.
_WINDOW_SCORE, _PREFIX_SCORE, _MATCH_SCORE = 3, 2, 6
# A signature that more stays have identifies none of them.
_MAX_STAYS_PER_SIGNATURE = 20
_RANDOM_PAIR_COUNT = 20_000
_SIGNIFICANCE = 1e-6


def match_signatures(fitted: pd.DataFrame, signatures: Iterable[Signatures]) -> np.ndarray:
    """The `stay_index` of each stay that has the values of one of the `fitted` stays."""
    stored = fitted["signatures"].explode().dropna().astype("int64").rename("signature")
    stored = stored[stored.map(stored.value_counts()) <= _MAX_STAYS_PER_SIGNATURE]
    fitted_stays, lookup = stored.rename_axis("fitted_index").reset_index(), pd.Index(stored.unique())
    pair, scores = ["stay_index", "fitted_index"], []

    def find_fitted_stays(table: pd.DataFrame) -> pd.DataFrame:
        found = table[lookup.get_indexer(pd.Index(table["signature"])) >= 0]
        return found.drop_duplicates(["stay_index", "signature"]).merge(fitted_stays, on="signature")

    for series in signatures:
        positions = find_fitted_stays(series.windows).groupby(pair)["position"]
        has_disjoint_windows = positions.max() - positions.min() >= series.window_length
        window_scores = (_WINDOW_SCORE * (1 + has_disjoint_windows)).reset_index(name="score")
        prefix_scores = find_fitted_stays(series.prefixes)[pair].assign(score=_PREFIX_SCORE)
        scores.append(pd.concat([window_scores, prefix_scores]).assign(variable=series.variable))
    # One variable's prefix, hourly values and charted values are not independent evidence.
    totals = pd.concat(scores).groupby([*pair, "variable"])["score"].max().groupby(pair).sum()
    return totals[totals >= _MATCH_SCORE].index.unique("stay_index").to_numpy()


def match_keys(fitted: pd.DataFrame, stays: pd.DataFrame) -> np.ndarray:
    """The index of each stay that has a fitted patient's id, or a fitted stay's id or admission time.

    Two hospitals can both have a patient 1. So a kind of key counts only if, over all the keys that both
    sides have, sex and age agree far more often than they do between random pairs.
    """
    rng = np.random.default_rng(0)
    samples = (side.sample(_RANDOM_PAIR_COUNT, replace=True, random_state=rng) for side in (stays, fitted))
    chance_rate = _compare_demographics(*samples).mean()
    matched = []
    for column in ("patient_id", "stay_id"):
        pairs = pair_by_id(stays[column], fitted[column])
        left, right = stays.loc[pairs["stay_index"]], fitted.loc[pairs["fitted_index"]]
        is_agreeing = pd.Series(_compare_demographics(left, right), pairs["stay_index"])
        by_id = is_agreeing.groupby(left[column].to_numpy()).any()
        if is_above_chance(by_id, chance_rate):
            # Where most agree, the others are the same patients at a later age, under other shifted dates.
            is_same_sex = np.abs(left["is_male"].to_numpy() - right["is_male"].to_numpy()) != 1
            matched.append(is_agreeing.index[is_agreeing.to_numpy() | (is_same_sex & (by_id.mean() >= 0.9))])
    # A time that several stays have is a date alone, or eICU's placeholder.
    left, right = (side.drop_duplicates("icu_in_at", keep=False) for side in (stays, fitted))
    left = left[left["icu_in_at"].isin(right["icu_in_at"].dropna())]
    right = left[["icu_in_at"]].merge(right, on="icu_in_at")
    is_agreeing = pd.Series(_compare_demographics(left, right), left.index)
    if is_above_chance(is_agreeing, chance_rate):
        matched.append(is_agreeing.index[is_agreeing])
    return np.concatenate([np.empty(0, dtype=int), *matched])


def pair_by_id(ids: pd.Series, fitted_ids: pd.Series) -> pd.DataFrame:
    """`stay_index` and `fitted_index` of ids that are equal but for their form, such as MRN-007 and 7.0.

    Letters are ignored only in ids that have no counterpart with them.
    """
    pairs = []
    for ignored in (r"[\W_]", r"\D"):
        left, right = (
            _normalize_ids(side, ignored).rename("key").rename_axis(name).reset_index()
            for side, name in ((ids, "stay_index"), (fitted_ids, "fitted_index"))
        )
        pairs.append(left[left["key"] != ""].merge(right, on="key"))
        ids, fitted_ids = ids.drop(pairs[-1]["stay_index"]), fitted_ids.drop(pairs[-1]["fitted_index"])
    return pd.concat(pairs, ignore_index=True)


def _normalize_ids(ids: pd.Series, ignored: str) -> pd.Series:
    text = ids.dropna().astype("str").str.lower().str.replace(r"\.0$", "", regex=True)
    return text.str.replace(ignored, "", regex=True).str.replace(r"(^|\D)0+(\d)", r"\1\2", regex=True)


def is_above_chance(is_agreeing: pd.Series, chance_rate: float) -> bool:
    """Whether at least twice `chance_rate` agree, and they are a majority or too many for chance."""
    if is_agreeing.empty or is_agreeing.mean() < 2 * chance_rate:
        return False
    p_value = binom.sf(is_agreeing.sum() - 1, len(is_agreeing), chance_rate)
    return bool(is_agreeing.mean() > 0.5 or p_value < _SIGNIFICANCE)


def _compare_demographics(left: pd.DataFrame, right: pd.DataFrame) -> np.ndarray:
    """Row by row, whether sex does not differ and either the age or the date of birth is within a year."""
    left, right = left.reset_index(drop=True), right.reset_index(drop=True)
    age_difference = left["age_years"] - right["age_years"]
    elapsed_years = (left["icu_in_at"] - right["icu_in_at"]).dt.days / 365.25
    is_same_age = (age_difference.abs() <= 1) | ((age_difference - elapsed_years).abs() <= 1)
    return (is_same_age & ((left["is_male"] - right["is_male"]).abs() != 1)).to_numpy()
