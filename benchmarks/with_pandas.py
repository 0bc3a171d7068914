"""Cleaning, and the features of each stay's newest hour, as a pandas user would write them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sepsis_warehouse.common.resources import DICTIONARY_DIR

VARIABLES = pd.read_csv(DICTIONARY_DIR / "variables.csv", index_col="variable").dropna(
    subset="challenge_column"
)
LABS = list(VARIABLES.index[VARIABLES["kind"] == "lab"].drop("glucose"))
SCALES = 10 ** VARIABLES["decimals"].dropna()
# A point for each limit that a value is below, and for each that it reaches. A repeated limit gives two.
LAB_LIMITS = {
    "platelets": ([150, 100, 50, 20], []),
    "bilirubin": ([], [1.2, 2, 6, 12]),
    "creatinine": ([], [1.2, 2, 3.5, 5]),
}
OXYGEN_LIMITS = [401, 316, 236, 151]
NEWS_LIMITS = {
    "heart_rate": ([51, 41, 41], [91, 111, 131]),
    "respiratory_rate": ([12, 9, 9], [21, 21, 25]),
    "temperature": ([36.1, 35.1, 35.1], [38.1, 39.1]),
    "systolic_pressure": ([111, 101, 91], [220] * 3),
    "spo2": ([96, 94, 92], []),
    "fio2": ([], [0.22] * 2),
}
Columns = dict[str, np.ndarray]


def clean_records(raw: pd.DataFrame) -> pd.DataFrame:
    values = raw[VARIABLES["challenge_column"]].to_numpy(dtype=float, copy=True)
    fio2 = values[:, VARIABLES.index.get_loc("fio2")]
    fio2[(fio2 >= 20) & (fio2 <= 100)] /= 100
    values[(values < VARIABLES["lowest"].to_numpy()) | (values > VARIABLES["highest"].to_numpy())] = np.nan
    observations = pd.DataFrame(values, raw.index, list(VARIABLES.index), copy=False)
    return observations.assign(stay_id=raw["Patient_ID"], hour=raw["ICULOS"])


def _compute_points(values: np.ndarray, below: Sequence[float], at_least: Sequence[float] = ()) -> np.ndarray:
    return (values[:, None] < below).sum(axis=1) + (values[:, None] >= at_least).sum(axis=1)


def _compute_score(values: Columns, limits: dict[str, tuple[list[float], list[float]]]) -> np.ndarray:
    return np.sum([_compute_points(values[name], *own) for name, own in limits.items()], axis=0)


def _mask_non_positive(values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, values, np.nan)


def _compute_derived_variables(now: Columns, before: Columns) -> Columns:
    last = {name: np.where(np.isnan(now[name]), earlier, now[name]) for name, earlier in before.items()}
    labs, labs_before = _compute_score(last, LAB_LIMITS), _compute_score(before, LAB_LIMITS)
    oxygen, oxygen_before = (
        _compute_points(each["spo2"] / each["fio2"], OXYGEN_LIMITS) for each in (last, before)
    )
    return {
        "icu_hours": now["hour"],
        "shock_index": now["heart_rate"] / now["systolic_pressure"],
        "sofa": labs + (last["mean_arterial_pressure"] < 70),
        "organ_score": labs + oxygen,
        "lab_points_added": _mask_non_positive(labs - labs_before),
        "oxygen_points_added": _mask_non_positive(oxygen - oxygen_before),
        "fever": _mask_non_positive(now["temperature"] > 38),
        "oxygen_raised": _mask_non_positive(now["fio2"] > before["fio2"]),
        "new_blood_gas": _mask_non_positive(~np.isnan(now["ph"]) & np.isnan(before["ph"])),
        "new_lactate": _mask_non_positive(~np.isnan(now["lactate"]) & np.isnan(before["lactate"])),
        "qsofa": 1 * (last["respiratory_rate"] >= 22) + (last["systolic_pressure"] <= 100),
        "sirs": 1 * ((last["temperature"] < 36) | (last["temperature"] > 38))
        + (last["heart_rate"] > 90)
        + ((last["respiratory_rate"] > 20) | (last["paco2"] < 32))
        + ((last["wbc"] < 4) | (last["wbc"] > 12)),
        "news": _compute_score(last, NEWS_LIMITS),
        "lab_results": _mask_non_positive(np.sum([~np.isnan(now[name]) for name in LABS], axis=0)),
        "respiratory_support": _mask_non_positive(~np.isnan(now["fio2"]) | ~np.isnan(now["etco2"])),
        "hospital_hours": now["hour"] - now["hospital_admission_hour"],
        "is_unit_known": 1 * ~np.isnan(now["is_medical_icu"]),
    }


def compute_latest_features(raw: pd.DataFrame, dictionary: pd.DataFrame) -> pd.DataFrame:
    """The features of a run's dictionary, by stay, for stays with no gap in their hours."""
    observed = clean_records(raw)
    stay = pd.factorize(observed.pop("stay_id"), sort=True)[0]
    observed[SCALES.index] = np.floor(observed[SCALES.index] * SCALES + 0.5) / SCALES
    observed["age_years"] = np.floor(observed["age_years"]).clip(upper=90)
    before = observed.groupby(stay).ffill(limit=22).groupby(stay).shift()
    now, earlier = ({name: values.to_numpy() for name, values in each.items()} for each in (observed, before))
    rows = pd.DataFrame(now | _compute_derived_variables(now, earlier), dtype=float)
    ago = (rows["hour"].groupby(stay).transform("max") - rows["hour"]).to_numpy()

    def statistic(name: str, values: pd.DataFrame, hours: int) -> pd.DataFrame:
        def of(values: pd.DataFrame, method: str, hours: int = hours) -> pd.DataFrame:
            return values[ago < hours].groupby(stay[ago < hours]).agg(method)

        return {
            "current": lambda: of(values, "last", 1),
            "change": lambda: of(values, "last") - of(values, "mean"),
            "step": lambda: of(values - before[values.columns].to_numpy(), "last"),
            "total": lambda: of(values, "sum"),
            "rise": lambda: of(values, "last", 1) - of(values, "min"),
            "share": lambda: of(values.notna(), "mean"),
            "age": lambda: of(values * 0 + ago[:, None], "min").fillna(hours),
            "span": lambda: (of(values * 0 + ago[:, None], "max") + 1).fillna(0),
        }.get(name, lambda: of(values, name))()

    groups = dictionary.fillna({"window_hours": 1}).groupby(["statistic", "window_hours"])
    parts = [
        statistic(name, rows[group["variable"]], int(hours)).set_axis(group["feature"], axis=1)
        for (name, hours), group in groups
    ]
    return pd.concat(parts, axis=1)
