"""Writes synthetic stays as the extract of a German hospital. docs/own-extract.md runs this module."""

from pathlib import Path

import numpy as np
import pandas as pd
import typer

from sepsis_warehouse.synthetic.generator import create_marked_directories
from sepsis_warehouse.synthetic.lookup import read_lookup
from sepsis_warehouse.synthetic.mimic_events import DAY, HOUR, MINUTE
from sepsis_warehouse.synthetic.physiology import simulate_hours
from sepsis_warehouse.synthetic.stays import plan_stays

# Per variable: the site's code, its unit, and the conversion factor from the dictionary's unit.
CODES = {row.variable: (row.code, row.unit, row.conversion_factor) for row in read_lookup("extract_codes")}


def write_extract(directory: Path, stays: int = 300, seed: int = 0) -> pd.DataFrame:
    """Write every table except codes.csv, and return each stay's true `is_sepsis` and `onset_hour`."""
    create_marked_directories([directory], seed)
    rng = np.random.default_rng(seed)
    planned = plan_stays(stays, 0.3, rng)
    hours = simulate_hours(planned, rng)
    first_round_at = pd.Timestamp("2024-01-01", tz="UTC") + rng.integers(0, 365 * 24, stays) * HOUR
    planned = planned.assign(
        stay_id=[f"ITS-{number:04}" for number in range(1, stays + 1)],
        patient_id=[f"{number:06}" for number in range(1, stays + 1)],
        first_round_at=pd.DatetimeIndex(first_round_at).tz_convert("Europe/Berlin"),
    )
    hours = hours.join(planned[["patient_id", "first_round_at", "scenario"]], on="stay")
    hours["at"] = hours["first_round_at"] + hours["hour"] * HOUR
    infected = planned.assign(at=planned["first_round_at"] + planned["suspicion_hour"] * HOUR).dropna(
        subset="at"
    )
    tables = {
        "stays": _build_stays(planned),
        "events": _build_events(hours),
        "medications": _build_medications(planned, infected, hours),
        "cultures": infected[["patient_id"]].assign(taken_at=infected["at"], specimen="Blutkultur"),
    }
    for name, rows in tables.items():
        rows.to_csv(directory / f"{name}.csv", index=False, sep=";", decimal=",")
    return planned[["stay_id", "is_sepsis", "onset_hour"]]


def _build_stays(planned: pd.DataFrame) -> pd.DataFrame:
    icu_in_at = planned["first_round_at"] - 20 * MINUTE
    icu_out_at = icu_in_at + planned["length_hours"] * HOUR - MINUTE
    return planned[["stay_id", "patient_id"]].assign(
        icu_in_at=icu_in_at,
        icu_out_at=icu_out_at,
        age_years=planned["age_years"].astype(int),
        sex=np.where(planned["is_male"], "M", "F"),
        hospital_in_at=(icu_in_at - planned["hours_before_icu"].round() * HOUR),
        hospital_out_at=icu_out_at + ~planned["dies"] * 4 * DAY,
        died_at=icu_out_at.where(planned["dies"]),
    )


def _build_events(hours: pd.DataFrame) -> pd.DataFrame:
    hours = hours.assign(is_ventilated=hours["is_ventilated"].astype(float).where(hours["hour"] % 4 == 0))
    # A clinic visit a month earlier is what shows a high creatinine to be chronic.
    chronic = hours[hours["scenario"] == "chronic_dysfunction"].dropna(subset="creatinine")
    visits = chronic.drop_duplicates("stay")[["patient_id", "at", "creatinine"]]
    hours = pd.concat([hours, visits.assign(at=visits["at"] - 30 * DAY)], ignore_index=True)
    parts = [
        hours[["patient_id"]].assign(
            measured_at=hours["at"], code=code, value=(hours[variable] * factor).round(2), unit=unit
        )
        for variable, (code, unit, factor) in CODES.items()
    ]
    return pd.concat(parts).dropna(subset="value").sort_values(["patient_id", "measured_at"], kind="stable")


def _build_medications(planned: pd.DataFrame, infected: pd.DataFrame, hours: pd.DataFrame) -> pd.DataFrame:
    infusions = hours.dropna(subset="norepinephrine")
    rows = pd.concat(
        [
            planned.assign(started_at=planned["first_round_at"], drug="Enoxaparin", route="s.c."),
            infected.assign(
                started_at=infected["at"] + HOUR,
                ended_at=infected["at"] + 5 * DAY,
                drug="Tazobac",
                route="i.v.",
            ),
            infusions.assign(
                started_at=infusions["at"],
                ended_at=infusions["at"] + HOUR,
                drug="Noradrenalin",
                route="Perfusor",
                rate=infusions["norepinephrine"],
                rate_unit="µg/kg/min",
            ),
        ]
    )
    return rows[["patient_id", "started_at", "drug", "route", "ended_at", "rate", "rate_unit"]]


if __name__ == "__main__":
    typer.run(write_extract)
