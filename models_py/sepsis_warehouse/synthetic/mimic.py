"""Writes synthetic stays as MIMIC-III tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from sepsis_warehouse.synthetic import mimic_events as events
from sepsis_warehouse.synthetic.lookup import read_lookup
from sepsis_warehouse.synthetic.mimic_events import DAY, HOUR, MINUTE

EXCLUDED_SERVICES = ("CSURG", "VSURG", "TSURG")
CHRONIC_KIDNEY_DISEASE = "5859"


def write_mimic(
    directory: Path, stays: pd.DataFrame, hours: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Write the tables as CSV, with the full release's quoted upper-case headers. Return the ground truth."""
    stays = _add_admission_columns(stays, rng)
    hours = hours.join(stays[["subject_id", "hadm_id", "icustay_id", "is_metavision", "weight"]], on="stay")
    hours["charttime"] = stays["first_round_at"].to_numpy()[hours["stay"]] + hours["hour"] * HOUR
    courses = events.plan_antibiotic_courses(stays, rng)
    tables = {
        "PATIENTS": _build_patients(stays, rng.spawn(1)[0]),
        "ADMISSIONS": stays,
        "ICUSTAYS": stays,
        "SERVICES": stays.assign(transfertime=stays["admittime"]),
        "DIAGNOSES_ICD": _build_diagnoses(stays, rng),
        "CHARTEVENTS": events.build_chart_events(hours, rng),
        "LABEVENTS": events.build_lab_events(stays, hours),
        "OUTPUTEVENTS": events.build_urine_output(hours),
        "INPUTEVENTS_MV": pd.concat(
            [events.build_metavision_inputs(hours, courses), events.build_fluids(hours, True)]
        ),
        "INPUTEVENTS_CV": pd.concat([events.build_carevue_inputs(hours), events.build_fluids(hours, False)]),
        "PROCEDUREEVENTS_MV": pd.concat([events.build_ventilation(stays), events.build_dialysis(stays)]),
        "PRESCRIPTIONS": events.build_prescriptions(stays, courses),
        "MICROBIOLOGYEVENTS": events.build_cultures(stays, rng),
    }
    for name, columns in read_lookup("mimic_columns"):
        _write_table(directory / f"{name}.csv", tables[name], columns.split())

    truth = stays.assign(
        stay_id=stays["icustay_id"],
        patient_id=stays["subject_id"],
        is_included=stays["is_metavision"]
        & ~stays["is_repeat"]
        & ~stays["curr_service"].isin(EXCLUDED_SERVICES)
        & (stays["scenario"] != "sepsis_on_admission"),
    )
    label_columns = ["is_sepsis", "onset_hour", "suspected_at", "is_included"]
    return truth[["stay_id", "patient_id", "scenario", "organ", *label_columns]]


def _add_admission_columns(stays: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Add ids, dates and the other columns of ADMISSIONS and ICUSTAYS."""
    count = len(stays)
    position = np.arange(count)
    # A repeat stay belongs to the patient of the row above, who must have survived.
    is_repeat = (position % 2 == 1) & (rng.random(count) < 0.12) & ~stays["dies"].shift(fill_value=False)
    first_stay_index = position - is_repeat.to_numpy()
    is_metavision = (rng.random(count) < 0.88)[first_stay_index]

    day = rng.integers(0, 90 * 365, count)[first_stay_index] + is_repeat * rng.integers(400, 800, count)
    first_round_at = pd.Timestamp("2105-01-01") + day * DAY + rng.integers(0, 24, count) * HOUR
    # Nurses chart on the clock's hour, which falls somewhere inside each hour of the stay.
    intime = first_round_at - rng.integers(5, 50, count) * MINUTE
    outtime = intime + stays["length_hours"] * HOUR - MINUTE
    admittime = (intime - stays["hours_before_icu"] * HOUR).dt.floor("min")
    dischtime = outtime + ~stays["dies"] * rng.integers(24, 240, count) * HOUR
    # MIMIC hides an age above 89 by moving the birth 300 years back.
    years = stays["age_years"].mask(stays["age_years"] > 89, 300)
    birth = admittime.to_numpy("datetime64[D]") - (years * 365.25).to_numpy("timedelta64[D]")
    service = np.where(stays["is_medical"], "MED", rng.choice(["SURG", "NSURG", "TRAUM"], count))
    unit = np.where(stays["is_medical"], "MICU", "SICU")
    return stays.assign(
        subject_id=10_001 + first_stay_index,
        hadm_id=100_001 + position,
        icustay_id=200_001 + position,
        is_repeat=is_repeat,
        is_metavision=is_metavision,
        dbsource=np.where(is_metavision, "metavision", "carevue"),
        gender=np.where(stays["is_male"], "M", "F")[first_stay_index],
        dob=birth[first_stay_index],
        first_round_at=first_round_at,
        suspected_at=first_round_at + stays["suspicion_hour"] * HOUR,
        intime=intime,
        outtime=outtime,
        los=((outtime - intime) / DAY).round(4),
        admittime=admittime,
        dischtime=dischtime,
        deathtime=dischtime.where(stays["dies"]),
        hospital_expire_flag=stays["dies"].astype(int),
        has_chartevents_data=1,
        admission_type=rng.choice(["EMERGENCY", "ELECTIVE", "URGENT"], count, p=[0.84, 0.13, 0.03]),
        admission_location="EMERGENCY ROOM ADMIT",
        discharge_location=np.where(stays["dies"], "DEAD/EXPIRED", "HOME"),
        insurance=np.where(stays["age_years"] >= 65, "Medicare", "Private"),
        ethnicity=rng.choice(
            ["WHITE", "BLACK/AFRICAN AMERICAN", "HISPANIC OR LATINO", "ASIAN", "UNKNOWN/NOT SPECIFIED"],
            count,
            p=[0.7, 0.1, 0.05, 0.04, 0.11],
        )[first_stay_index],
        diagnosis="SYNTHETIC",
        first_careunit=unit,
        last_careunit=unit,
        curr_service=np.where(rng.random(count) < 0.05, rng.choice(EXCLUDED_SERVICES, count), service),
    )


def _build_patients(stays: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    last = stays.drop_duplicates("subject_id", keep="last")
    died_on = last["deathtime"].dt.normalize()
    dies_later = rng.random(len(last)) < 0.08 + 0.17 * last["is_sepsis"]
    later = last["dischtime"].dt.normalize() + np.ceil(rng.exponential(45, len(last))).astype(int) * DAY
    dod = died_on.fillna(later.where(dies_later))
    return last.assign(dod=dod, dod_hosp=died_on, expire_flag=dod.notna().astype(int))


def _build_diagnoses(stays: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    carriers = {row.icd9_code: rng.random(len(stays)) < row.prevalence for row in read_lookup("diagnoses")}
    carriers[CHRONIC_KIDNEY_DISEASE] = (stays["scenario"] == "chronic_dysfunction").to_numpy()
    # The reason for admission comes first and is no comorbidity: pneumonia, or chest pain.
    principal = stays.assign(icd9_code=np.where(stays["suspected_at"].notna(), "486", "78650"))
    rows = pd.concat([principal, *(stays[mask].assign(icd9_code=code) for code, mask in carriers.items())])
    return rows.assign(seq_num=rows.groupby("hadm_id").cumcount() + 1)


def _write_table(path: Path, rows: pd.DataFrame, columns: list[str]) -> None:
    arrays = {"ROW_ID": pa.array(np.arange(1, len(rows) + 1))}
    for name in columns:
        array = pa.array(rows[name]) if name in rows else pa.nulls(len(rows), pa.string())
        arrays[name.upper()] = array.cast(pa.timestamp("s")) if pa.types.is_timestamp(array.type) else array
    pyarrow.csv.write_csv(pa.table(arrays), path)
