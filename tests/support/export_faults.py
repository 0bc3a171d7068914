"""A catalogue of ordinary export faults. Each changes the tables of an `Extract` in place."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

TIME_COLUMNS = {"events": "measured_at", "medications": "started_at", "cultures": "taken_at"}
ANTIBIOTIC = r"(?i)tazobac|vanco|cef"
VASOPRESSOR = r"(?i)adrenalin|ephrine|dopamine|dobutamine|vasopressin"
SOFA_LABS = ["platelets", "bilirubin", "creatinine"]


@dataclass
class Extract:
    """Every cell is text, with decimal points and ISO times."""

    stays: pd.DataFrame
    events: pd.DataFrame
    medications: pd.DataFrame
    cultures: pd.DataFrame
    codes: pd.DataFrame

    def copy(self):
        return replace(self, **{name: table.copy() for name, table in vars(self).items()})

    def write(self, directory):
        directory.mkdir()
        for name, table in vars(self).items():
            table.to_csv(directory / f"{name}.csv", index=False)
        return directory

    def has_variable(self, *variables):
        return self.events["code"].isin(self.codes.loc[self.codes["variable"].isin(variables), "code"])


def select_rows(extract, record_type):
    """Return the table that holds a record type, and the mask of its rows there."""
    drugs = extract.medications["drug"]
    match record_type:
        case "cultures" | "medications":
            return record_type, np.full(len(getattr(extract, record_type)), True)
        case "negative_cultures":
            return "cultures", extract.cultures["is_positive"].ne("True")
        case "antibiotics":
            return "medications", extract.medications["is_antibiotic"].eq("True")
        case "vasopressors":
            return "medications", drugs.str.contains(VASOPRESSOR)
        case "sofa_labs":
            return "events", extract.has_variable(*SOFA_LABS, "lactate", "pao2")
        case "gcs":
            return "events", extract.has_variable("gcs", "gcs_eye", "gcs_verbal", "gcs_motor")
    return "events", extract.has_variable(record_type)


def drop_records(record_type, scope, extract, rng):
    """`scope` is the start, the middle or the end of the export, a large unit, or all of it."""
    name, is_selected = select_rows(extract, record_type)
    table, stays = getattr(extract, name), extract.stays
    times, starts = table[TIME_COLUMNS[name]], stays["icu_in_at"].sort_values().tolist()
    first, last = (starts[int(len(starts) * rng.uniform(low, low + 0.05))] for low in (0.3, 0.65))
    if scope == "unit":
        in_unit = stays[stays["unit"] == rng.choice(stays["unit"].value_counts().index[:2])]
        joined = table.reset_index().merge(in_unit, on="patient_id")
        joined = joined[
            joined[TIME_COLUMNS[name]].between(joined["icu_in_at"].str[:10], joined["icu_out_at"])
        ]
        is_in_scope = table.index.isin(joined["index"])
    else:
        is_in_scope = {"start": times < last, "middle": times.between(first, last), "end": times > last}.get(
            scope, True
        )
    setattr(extract, name, table[~(is_selected & is_in_scope)])


def drop_negative_cultures_and_results(extract, rng):
    drop_records("negative_cultures", "all", extract, rng)
    extract.cultures = extract.cultures.assign(is_positive=None)


def sample_rows(table, fraction, rng):
    return pd.Series(rng.random(len(table)) < fraction, table.index)


def sample_patients(extract, table, fraction, rng):
    patients = extract.stays["patient_id"].unique()
    return table["patient_id"].isin(rng.choice(patients, int(fraction * len(patients)), replace=False))


def reformat_ids(extract, rng):
    forms = [str.lower, lambda text: f"{text}.0", lambda text: text.lstrip("P0"), lambda text: f"00{text}"]
    for name in TIME_COLUMNS:
        table = getattr(extract, name)
        for form in forms:
            is_changed = sample_rows(table, 0.1, rng) & table["patient_id"].isin(extract.stays["patient_id"])
            table.loc[is_changed, "patient_id"] = table.loc[is_changed, "patient_id"].map(form)


def use_other_ids(record_type, extract, rng):
    name, is_selected = select_rows(extract, record_type)
    table = getattr(extract, name)
    is_changed = is_selected & sample_patients(extract, table, 0.15, rng)
    table.loc[is_changed, "patient_id"] = "LAB-7" + table.loc[is_changed, "patient_id"] + "X"


def truncate_to_dates(name, columns, fraction, extract, rng):
    table = getattr(extract, name)
    is_changed = sample_rows(table, fraction, rng)
    for column in columns:
        table.loc[is_changed, column] = table.loc[is_changed, column].str[:10]


def truncate_lab_times(extract, rng):
    is_changed = extract.has_variable("platelets")
    extract.events.loc[is_changed, "measured_at"] = extract.events.loc[is_changed, "measured_at"].str[:10]


def write_placeholders(extract, rng):
    stays, medications = extract.stays, extract.medications
    stays.loc[stays["died_at"].isna() & sample_rows(stays, 0.5, rng), "died_at"] = "1900-01-01"
    stays.loc[sample_rows(stays, 0.1, rng), "hospital_out_at"] = "9999-12-31"
    is_changed = sample_rows(medications, 0.05, rng)
    medications.loc[is_changed, "ended_at"] = rng.choice(["9999-12-31", "1900-01-01"], is_changed.sum())


def erase_times(extract, rng):
    for name in ("medications", "cultures"):
        table = getattr(extract, name)
        table.loc[sample_rows(table, 0.05, rng), TIME_COLUMNS[name]] = None


def export_during_stays(extract, rng):
    """Some patients' last stays are cut short, with no discharge and no later record."""
    stays = extract.stays
    last = (
        stays.sort_values("icu_in_at").drop_duplicates("patient_id", keep="last").dropna(subset="icu_out_at")
    )
    last = last[sample_rows(last, 0.15, rng)]
    cuts = last["patient_id"].to_frame().assign(at=get_middle(last)).set_index("patient_id")["at"]
    stays.loc[last.index, ["icu_out_at", "hospital_out_at", "died_at"]] = None
    for name, column in TIME_COLUMNS.items():
        table = getattr(extract, name)
        setattr(extract, name, table[~(table[column] > table["patient_id"].map(cuts))])


def get_middle(stays):
    start, end = (pd.to_datetime(stays[column], format="ISO8601") for column in ("icu_in_at", "icu_out_at"))
    return (start + (end - start) / 2).dt.strftime("%Y-%m-%d %H:%M:%S")


def split_stays(extract, rng):
    stays = extract.stays
    is_split = sample_rows(stays, 0.3, rng) & stays["icu_out_at"].notna()
    middle = get_middle(stays[is_split])
    later = stays[is_split].assign(stay_id=stays["stay_id"] + "b", icu_in_at=middle)
    stays.loc[is_split, "icu_out_at"] = middle
    extract.stays = pd.concat([stays, later], ignore_index=True)


def write_odd_ages(extract, rng):
    is_changed = sample_rows(extract.stays, 0.1, rng)
    extract.stays.loc[is_changed, "age_years"] = rng.choice(["0.2", "999", "-40"], is_changed.sum())


def append_text(suffixes, fraction, extract, rng):
    events = extract.events
    is_changed = extract.has_variable(*SOFA_LABS, "lactate", "gcs") & sample_rows(events, fraction, rng)
    events.loc[is_changed, "value"] += rng.choice(suffixes, is_changed.sum())


def repeat_rows(extract, rng):
    for name in TIME_COLUMNS:
        table = getattr(extract, name)
        setattr(extract, name, pd.concat([table, table[sample_rows(table, 0.5, rng)]], ignore_index=True))


def accumulate_urine(fraction, extract, rng):
    events = extract.events
    urine = events[extract.has_variable("urine_output") & sample_patients(extract, events, fraction, rng)]
    urine = urine.drop_duplicates().sort_values(["patient_id", "measured_at"])
    days = [urine["patient_id"], urine["code"], urine["measured_at"].str[:10]]
    events.loc[urine.index, "value"] = (
        urine["value"].astype(float).groupby(days).cumsum().round(6).astype(str)
    )


def write_stray_units(extract, rng):
    """Both extracts are in SI units, with FiO2 as a percentage."""
    events = extract.events
    for variable, factor in {
        "creatinine": 1 / 88.4,
        "bilirubin": 1 / 17.1,
        "platelets": 1000,
        "pao2": 7.5,
    }.items():
        is_changed = extract.has_variable(variable) & sample_rows(events, 0.02, rng)
        numbers = pd.to_numeric(events.loc[is_changed, "value"], errors="coerce")
        events.loc[is_changed, "value"] = (numbers * factor).round(2).astype(str)
    is_changed = extract.has_variable("fio2") & sample_rows(events, 0.02, rng)
    events.loc[is_changed, "value"] = rng.choice(["1", "2", "6"], is_changed.sum())


def rename_drugs(pattern, column, name, extract, rng):
    medications = extract.medications
    is_changed = medications["drug"].str.contains(pattern) & sample_patients(extract, medications, 0.4, rng)
    medications.loc[is_changed, column] = name


def drop_rates(extract, rng):
    extract.medications = extract.medications.assign(rate=None, rate_unit=None)


GAPS = {
    "cultures": ["start", "middle", "unit"],
    "negative_cultures": ["all", "end"],
    "medications": ["end"],
    "antibiotics": ["middle", "unit"],
    "sofa_labs": ["start", "unit"],
    "creatinine": ["end"],
    "gcs": ["middle"],
    "pao2": ["start"],
    "urine_output": ["unit", "all"],
    "vasopressors": ["start", "all"],
    "lactate": ["end"],
}
# Those that read times or numbers come first, so that any selection can be applied in this order.
FAULTS = {
    **{
        f"no_{kind}_{scope}": partial(drop_records, kind, scope)
        for kind, scopes in GAPS.items()
        for scope in scopes
    },
    "positive_cultures_without_results": drop_negative_cultures_and_results,
    "open_stays": export_during_stays,
    "transfers": split_stays,
    "cumulative_urine": partial(accumulate_urine, 1),
    "partly_cumulative_urine": partial(accumulate_urine, 0.3),
    "stray_units": write_stray_units,
    "repeated_rows": repeat_rows,
    "flagged_values": partial(append_text, [" H", " L", "*"], 0.5),
    "annotated_values": partial(append_text, [" (see 2nd draw)", "-9"], 0.02),
    "odd_ages": write_odd_ages,
    "unknown_antibiotics": partial(rename_drugs, ANTIBIOTIC, "drug", "Qzorvex 4,5 g"),
    "unknown_routes": partial(rename_drugs, ANTIBIOTIC, "route", "ZVK-7"),
    "unknown_vasopressors": partial(rename_drugs, VASOPRESSOR, "drug", "Wexolor"),
    "no_rates": drop_rates,
    "dated_discharges": partial(
        truncate_to_dates, "stays", ["icu_out_at", "hospital_out_at", "died_at"], 0.5
    ),
    "dated_cultures": partial(truncate_to_dates, "cultures", ["taken_at"], 1),
    "dated_orders": partial(truncate_to_dates, "medications", ["started_at", "ended_at"], 0.3),
    "dated_labs": truncate_lab_times,
    "placeholders": write_placeholders,
    "no_times": erase_times,
    "other_culture_ids": partial(use_other_ids, "cultures"),
    "other_lab_ids": partial(use_other_ids, "sofa_labs"),
    "reformatted_ids": reformat_ids,
}
