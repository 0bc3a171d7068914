"""Assigns a scenario, event times and demographics to each synthetic stay."""

import numpy as np
import pandas as pd

# Besides "sepsis"; the remaining stays are "uneventful".
SCENARIO_RATES = {
    "sepsis_on_admission": 0.03,
    "infection_only": 0.09,
    "organ_failure_only": 0.07,
    "chronic_dysfunction": 0.06,  # Infected, with a SOFA score that was as high a month before.
    "late_organ_failure": 0.03,  # Infected, but the organ fails after the Sepsis-3 window has closed.
}
ORGANS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")
ORGAN_PROBABILITIES = (0.22, 0.12, 0.08, 0.25, 0.11, 0.22)


def plan_stays(count: int, sepsis_rate: float, rng: np.random.Generator) -> pd.DataFrame:
    """Return one row per stay. Hours count from ICU admission, and are NaN for events that never occur."""
    rates = {"sepsis": sepsis_rate, **SCENARIO_RATES}
    # Evenly spaced rather than drawn, so that a small set still holds every scenario.
    quantile = rng.permutation((np.arange(count) + 0.5) / count)
    scenario = np.array([*rates, "uneventful"])[np.searchsorted(np.cumsum([*rates.values()]), quantile)]
    is_on_admission = scenario == "sepsis_on_admission"
    is_sepsis = is_on_admission | (scenario == "sepsis")
    has_late_failure = scenario == "late_organ_failure"
    has_failure = is_sepsis | has_late_failure | (scenario == "organ_failure_only")
    is_infected = ~np.isin(scenario, ["uneventful", "organ_failure_only"])

    event_hour = np.select(
        [is_on_admission, rng.random(count) < 0.15],
        [rng.integers(1, 4, count), rng.integers(10, 26, count)],
        26 + np.floor(rng.gamma(2, 9, count)),
    )
    suspicion_hour = np.maximum(event_hour + rng.integers(-6, 9, count), 0)
    failure_hour = np.where(has_late_failure, suspicion_hour + rng.integers(28, 40, count), event_hour)
    length_hours = np.where(
        has_failure | is_infected,
        np.maximum(suspicion_hour, failure_hour) + 8 + rng.gamma(2, 11, count),
        16 + rng.gamma(3, 15, count),
    )
    age_years = np.clip(rng.normal(62 + 3 * is_sepsis, 16), 18, 97)
    return pd.DataFrame(
        {
            "scenario": scenario,
            "is_sepsis": is_sepsis,
            "organ": pd.Series(rng.choice(ORGANS, count, p=ORGAN_PROBABILITIES)).where(has_failure),
            "suspicion_hour": np.where(is_infected, suspicion_hour, np.nan),
            "failure_hour": np.where(has_failure, failure_hour, np.nan),
            "onset_hour": pd.Series(failure_hour, dtype="Int64").where(is_sepsis),
            "length_hours": length_hours.astype(int),
            "age_years": age_years,
            "is_male": rng.random(count) < 0.56,
            "is_medical": rng.random(count) < 0.55,
            "weight": np.clip(rng.normal(80, 17, count), 42, 170).round(1),
            "hours_before_icu": np.where(rng.random(count) < 0.6, 0.05, rng.gamma(1.2, 25, count)).round(2),
            "dies": rng.random(count) < 0.04 + 0.1 * has_failure + 0.1 * is_sepsis,
        }
    )
