"""Writes synthetic stays as PhysioNet 2019 challenge files."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from sepsis_warehouse.common.resources import DICTIONARY_DIR

LABEL_LEAD_HOURS = 6
HOURS_KEPT_AFTER_ONSET = 3
MIN_ROW_COUNT = 8
# Errors that occur in the real files: column, value, fraction of its measurements.
DATA_ERRORS = (("FiO2", 4000, 0.004), ("FiO2", -50, 0.002), ("Temp", 20.9, 0.001), ("MAP", 298, 0.0005))


def write_challenge(
    directory: Path, stays: pd.DataFrame, hours: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Write one file per stay, in two hospitals, and return the ground truth with hours as ICULOS."""
    stay_count = len(stays)
    is_hospital_b = rng.random(stay_count) < 0.5
    number = np.where(is_hospital_b, 100_000 + np.cumsum(is_hospital_b), np.cumsum(~is_hospital_b))
    onset = stays["onset_hour"].to_numpy(float, na_value=np.inf) + 1
    # Hospital A's records often begin some hours into the stay.
    first_hour = np.where(
        ~is_hospital_b & (rng.random(stay_count) < 0.3) & (onset > 15), rng.integers(2, 7, stay_count), 1
    )
    last_hour = np.maximum(onset + HOURS_KEPT_AFTER_ONSET, MIN_ROW_COUNT)
    truth = stays[["scenario", "organ", "is_sepsis"]].assign(
        onset_hour=stays["onset_hour"] + 1,
        is_onset_known=stays["is_sepsis"] & (onset - LABEL_LEAD_HOURS > first_hour),
        hospital=np.where(is_hospital_b, "B", "A"),
    )
    truth.insert(0, "stay_id", [f"p{n:06d}" for n in number])

    hours = hours[(hours["hour"] + 1).between(first_hour[hours["stay"]], last_hour[hours["stay"]])]
    stay = hours["stay"].to_numpy()
    is_medical = np.where(rng.random(stay_count) < 0.35, np.nan, stays["is_medical"])
    records = _rename_to_challenge_columns(
        hours.assign(
            age_years=np.where(stays["age_years"] >= 90, 100, stays["age_years"].round(2))[stay],
            is_male=stays["is_male"].to_numpy(float)[stay],
            is_medical_icu=is_medical[stay],
            is_surgical_icu=1 - is_medical[stay],
            hospital_admission_hour=-stays["hours_before_icu"].to_numpy()[stay],
        )
    )
    records["ICULOS"] = hours["hour"] + 1
    records["SepsisLabel"] = (records["ICULOS"] >= onset[stay] - LABEL_LEAD_HOURS).astype(int)
    # The hospitals differ in what they record and in their patients' pressures.
    records.loc[~is_hospital_b[stay], "EtCO2"] = np.nan
    records.loc[is_hospital_b[stay], ["BaseExcess", "HCO3", "Chloride"]] = np.nan
    records.loc[is_hospital_b[stay], ["SBP", "MAP", "DBP"]] += 4
    for column, value, rate in DATA_ERRORS:
        records.loc[records[column].notna() & (rng.random(len(records)) < rate), column] = value

    _write_files(directory, truth, records, np.bincount(stay))
    return truth


def _rename_to_challenge_columns(hours: pd.DataFrame) -> pd.DataFrame:
    names = pd.read_csv(DICTIONARY_DIR / "variables.csv").dropna(subset="challenge_column")
    return hours[names["variable"]].set_axis(names["challenge_column"].tolist(), axis="columns")


def _write_files(directory: Path, truth: pd.DataFrame, records: pd.DataFrame, row_counts: np.ndarray) -> None:
    buffer = io.BytesIO()
    # Built from arrays, so that NaN stays a value and is written out.
    table = pa.table({name: column.to_numpy() for name, column in records.items()})
    pyarrow.csv.write_csv(table, buffer, pyarrow.csv.WriteOptions(include_header=False, delimiter="|"))
    lines = buffer.getvalue().replace(b"nan", b"NaN").splitlines(keepends=True)
    header = "|".join(records.columns).encode() + b"\n"

    for hospital in "AB":
        (directory / f"training_set{hospital}").mkdir(exist_ok=True)
    for stale_file in list(directory.glob("training_set[AB]/p??????.psv")):
        stale_file.unlink()
    ends = np.cumsum(row_counts)
    for stay, start, end in zip(truth.itertuples(), ends - row_counts, ends, strict=True):
        path = directory / f"training_set{stay.hospital}" / f"{stay.stay_id}.psv"
        path.write_bytes(header + b"".join(lines[start:end]))
