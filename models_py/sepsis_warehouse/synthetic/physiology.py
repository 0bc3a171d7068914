"""Hour-by-hour measurements for planned stays.

Until an organ fails, only low blood pressure can add a SOFA point. In the hour that it fails, it is measured
at two points or more and the pressure is low, so that hour is the first in which SOFA has risen by two.
"""

import numpy as np
import pandas as pd

from sepsis_warehouse.synthetic.lookup import read_lookup

# Negative control: its values and measurement times are independent of the outcome.
NOISE_VARIABLE = "magnesium"
# Fraction of a signal's variance. The remainder is between stays.
WITHIN_STAY_VARIANCE = 0.2

# `panel` is the group of variables measured together. Shifts apply at the peak of an infection or a failure.
SIGNALS = {row.variable: row for row in read_lookup("signals")}

# Per organ: its variable, the range that scores no SOFA points, and the range after failure.
ORGAN_RANGES = {
    "respiration": ("pao2", (86, 130), (62, 135)),
    "coagulation": ("platelets", (152, 600), (40, 98)),
    "liver": ("bilirubin", (0.1, 1.1), (2.1, 6.5)),
    "cns": ("gcs", (15, 15), (7, 12)),
    "renal": ("creatinine", (0.3, 1.1), (2.1, 3.8)),
}


def simulate_hours(stays: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Return one row per stay-hour: `stay` (row index in `stays`), `hour`, and each variable or NaN."""
    stay = np.repeat(np.arange(len(stays)), stays["length_hours"])
    plan = stays.iloc[stay].reset_index(drop=True)
    hour = plan.groupby(stay).cumcount().to_numpy()
    since_failure = hour - plan["failure_hour"].to_numpy()
    infection = _simulate_severity(hour - plan["suspicion_hour"].to_numpy(), stay, rng)
    failure = _simulate_severity(since_failure, stay, rng)

    values = {}
    for name, signal in SIGNALS.items():
        noise = np.sqrt(1 - WITHIN_STAY_VARIANCE) * rng.normal(size=len(stays))[stay]
        noise += np.sqrt(WITHIN_STAY_VARIANCE) * _draw_autocorrelated_noise(len(stay), rng)
        if name == NOISE_VARIABLE:
            noise = rng.normal(size=len(stay))
        shift = signal.infection_shift * infection + signal.failure_shift * failure
        values[name] = signal.mean + signal.standard_deviation * noise + shift
        if signal.mean > 0:
            values[name] = np.maximum(values[name], signal.mean * 0.3)

    severity = rng.random(len(stays))[stay]
    has_failed = {organ: (plan["organ"] == organ).to_numpy() & (since_failure >= 0) for organ in ORGAN_RANGES}
    for organ, (name, normal_range, (low, high)) in ORGAN_RANGES.items():
        level = np.clip(severity + 0.08 * _draw_autocorrelated_noise(len(stay), rng), 0, 1)
        values[name] = np.where(
            has_failed[organ], low + (high - low) * level, values[name].clip(*normal_range)
        )
    is_chronic = (plan["scenario"] == "chronic_dysfunction").to_numpy()
    values["creatinine"] = np.where(is_chronic, 1.9 + values["creatinine"], values["creatinine"])
    pressure = values["mean_arterial_pressure"]
    pressure[since_failure == 0] = pressure[since_failure == 0].clip(max=69)
    values["spo2"] = values["spo2"].clip(max=100)

    is_ventilated = has_failed["respiration"]
    measured = _draw_measurement_masks(plan, stay, hour, np.maximum(infection, failure), is_ventilated, rng)
    hours = pd.DataFrame(
        {
            name: np.where(measured[signal.panel], values[name].round(signal.decimals) + 0.0, np.nan)
            for name, signal in SIGNALS.items()
        }
    )
    pulse_pressure = (
        50 + 7 * rng.normal(size=len(stays))[stay] + 5 * _draw_autocorrelated_noise(len(stay), rng)
    )
    is_in_shock = (plan["organ"] == "cardiovascular").to_numpy()
    return hours.assign(
        stay=stay,
        hour=hour,
        systolic_pressure=(hours["mean_arterial_pressure"] + pulse_pressure * 2 / 3).round(),
        diastolic_pressure=(hours["mean_arterial_pressure"] - pulse_pressure / 3).round(),
        hematocrit=(hours["hemoglobin"] * 3 + rng.normal(0, 0.8, len(stay))).round(1),
        prothrombin_time=(hours["inr"] * 11.5).round(1),
        direct_bilirubin=(hours["bilirubin"] * 0.4).round(1).where(measured["occasional"]),
        sao2=np.where(measured["gas"], values["spo2"].round(), np.nan),
        fio2=hours["fio2"].mask(measured["gas"] & ~is_ventilated, 0.21),
        urine_output=hours["urine_output"] * 2,  # Emptied every other hour.
        is_ventilated=is_ventilated,
        # A pressor scores only once it has run for an hour.
        norepinephrine=np.where(
            is_in_shock & (since_failure >= -1) & (since_failure < 20),
            (0.04 + 0.2 * severity).round(2),
            np.nan,
        ),
    )


def _simulate_severity(hours_since: np.ndarray, stay: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a severity that rises linearly before the event and decays exponentially after it."""
    count = stay[-1] + 1
    lead_hours = rng.uniform(16, 28, count)[stay]
    strength = rng.gamma(6, 0.15, count)[stay]
    rise = np.clip(1 + hours_since / lead_hours, 0, 1)
    return np.nan_to_num(strength * rise * np.exp(-np.maximum(hours_since, 0) / 30))


def _draw_autocorrelated_noise(size: int, rng: np.random.Generator) -> np.ndarray:
    """Draw noise of unit variance that is correlated between adjacent hours."""
    kernel = 0.75 ** np.arange(16)
    return np.convolve(rng.normal(size=size + len(kernel) - 1), kernel / np.linalg.norm(kernel), "valid")


def _draw_measurement_masks(
    plan: pd.DataFrame,
    stay: np.ndarray,
    hour: np.ndarray,
    severity: np.ndarray,
    is_ventilated: np.ndarray,
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """Draw the hours in which each panel is measured. Sampling frequency increases with `severity`."""

    def draw_bernoulli(probability: float | np.ndarray) -> np.ndarray:
        return rng.random(len(hour)) < probability

    hour_of_day = hour + rng.integers(0, 24, len(plan))[stay]
    fails_now = hour == plan["failure_hour"].to_numpy()
    is_off_unit = _draw_autocorrelated_noise(len(hour), rng) > 1.9
    routine = (hour == 0) | ((hour_of_day % 24 == 0) & draw_bernoulli(0.92)) | draw_bernoulli(0.015)
    return {
        "monitor": (draw_bernoulli(0.93) & ~is_off_unit) | fails_now,
        "thermometer": ((hour_of_day % 4 == 0) | draw_bernoulli(0.1)) & ~is_off_unit,
        "assessment": (hour_of_day % 4 == 0) | (hour == 0) | fails_now,
        "urine": hour_of_day % 2 == 0,
        "routine": routine,
        "urgent": routine | draw_bernoulli(0.02 + 0.05 * severity) | fails_now,
        "occasional": routine & draw_bernoulli(0.4),
        "gas": draw_bernoulli(0.03 + 0.06 * severity + 0.1 * is_ventilated) | fails_now,
        "ventilator": is_ventilated & ((hour_of_day % 2 == 0) | fails_now),
    }
