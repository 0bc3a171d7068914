"""Builds the rows of MIMIC-III's event tables for synthetic stays. The writer drops extra columns."""

import numpy as np
import pandas as pd

from sepsis_warehouse.synthetic.lookup import read_lookup

MINUTE, HOUR, DAY = pd.Timedelta(minutes=1), pd.Timedelta(hours=1), pd.Timedelta(days=1)
_KEY_COLUMNS = ["subject_id", "hadm_id", "icustay_id", "is_metavision", "charttime"]
_FINISHED_STATUS = {"cancelreason": 0, "statusdescription": "FinishedRunning"}

SPECIMEN_TYPE_ITEM = 50800
# Pairs are (CareVue, MetaVision).
URINE_ITEMS = (40055, 226559)
NOREPINEPHRINE_ITEMS = (30120, 221906)
SALINE_ITEMS = (30018, 225158)
INVASIVE_VENTILATION_ITEM = 225792
HAEMODIALYSIS_ITEM = 225441
ANTIBIOTIC_ITEMS = {
    "Vancomycin": 225798,
    "Piperacillin-Tazobactam": 225893,
    "CefePIME": 225851,
    "CeftriaXONE": 225855,
    "Meropenem": 225883,
}
SPECIMEN_ITEMS = {"BLOOD CULTURE": 70012, "URINE": 70079, "SPUTUM": 70062, "MRSA SCREEN": 70091}


def build_chart_events(hours: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    eyes = np.ceil(hours["gcs"] * 4 / 15)
    motor = np.minimum(np.ceil(hours["gcs"] / 3) + 1, 6)
    has_ventilator_settings = hours["etco2"].notna()
    charted = hours.assign(
        fahrenheit=(hours["temperature"] * 1.8 + 32).round(1),
        fio2=(hours["fio2"] * np.where(hours["is_metavision"], 100, 1)).round(2),
        peep=np.where(has_ventilator_settings, 5, np.nan),
        ventilator_mode=np.where(has_ventilator_settings, 49, np.nan),
        weight=hours["weight"].where(hours["hour"] == 0),
        gcs_eyes=eyes,
        gcs_motor=motor,
        gcs_verbal=(hours["gcs"] - eyes - motor) * ~hours["is_ventilated"],
    )
    # A verbal score of 0 denotes intubation, and is charted as 1.
    gcs_labels = pd.DataFrame(read_lookup("gcs_labels")).set_index(["variable", "score"])
    parts = []
    for name, carevue, metavision, unit in read_lookup("chart_items"):
        rows = _select_measurements(charted, name)
        if name.startswith("gcs_"):
            labels = gcs_labels.xs(name).loc[rows["valuenum"]]
            rows["value"] = np.where(
                rows["is_metavision"], labels["metavision_label"], labels["carevue_label"]
            )
            rows["valuenum"] = rows["valuenum"].clip(lower=1)
        elif name == "ventilator_mode":
            rows["value"] = np.where(rows["is_metavision"], "CMV/ASSIST/AutoFlow", "Assist Control")
            rows["valuenum"] = rows["valuenum"].where(rows["is_metavision"])
        elif name in ("heart_rate", "respiratory_rate", "fahrenheit"):
            rows.loc[rng.random(len(rows)) < 0.002, ["value", "valuenum"]] = ["0", 0]  # A detached lead.
        rows = rows.assign(
            itemid=np.where(rows["is_metavision"], metavision, carevue), valueuom=unit, error=0
        )
        parts.append(rows)
        if name == "mean_arterial_pressure":
            retracted = rows[rows["is_metavision"] & (rng.random(len(rows)) < 0.002)]
            parts.append(retracted.assign(value="30", valuenum=30.0, error=1))
    rows = pd.concat(parts, ignore_index=True).sort_values(["icustay_id", "charttime"], kind="stable")
    return rows.assign(
        storetime=rows["charttime"] + rng.integers(0, 15, len(rows)) * MINUTE,
        error=rows["error"].where(rows["is_metavision"]),
    )


def build_lab_events(stays: pd.DataFrame, hours: pd.DataFrame) -> pd.DataFrame:
    parts = {
        name: _select_measurements(hours, name).assign(itemid=item, valueuom=unit)
        for name, item, unit in read_lookup("lab_items")
    }
    specimens = parts["pao2"][_KEY_COLUMNS].assign(itemid=SPECIMEN_TYPE_ITEM, value="ART")
    # A clinic visit a month earlier is what shows a high creatinine to be chronic.
    chronic_stays = stays.loc[stays["scenario"] == "chronic_dysfunction", "icustay_id"]
    visits = parts["creatinine"].drop_duplicates("icustay_id")
    visits = visits[visits["icustay_id"].isin(chronic_stays)]
    visits = visits.assign(charttime=visits["charttime"] - 30 * DAY, hadm_id=np.nan)
    rows = pd.concat([*parts.values(), specimens, visits], ignore_index=True)
    return rows.sort_values(["subject_id", "charttime", "itemid"]).astype({"hadm_id": "Int64"})


def build_urine_output(hours: pd.DataFrame) -> pd.DataFrame:
    rows = _select_measurements(hours, "urine_output")
    carevue, metavision = URINE_ITEMS
    return rows.assign(
        itemid=np.where(rows["is_metavision"], metavision, carevue),
        value=rows["valuenum"],
        valueuom="mL",
        storetime=rows["charttime"] + 4 * MINUTE,
    )


def plan_antibiotic_courses(stays: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Plan one course per infection, and a course without a culture for some uninfected stays."""
    count = len(stays)
    is_prophylactic = (stays["scenario"] == "organ_failure_only") & (rng.random(count) < 0.5)
    delay = ~_is_antibiotic_first(stays) * rng.integers(20, 300, count) * MINUTE
    failed_at = stays["first_round_at"] + stays["failure_hour"] * HOUR
    courses = stays.assign(
        starttime=(stays["suspected_at"] + delay).mask(is_prophylactic, failed_at),
        drug=rng.choice(list(ANTIBIOTIC_ITEMS), count),
    )
    return courses.dropna(subset="starttime")


def build_cultures(stays: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    count = len(stays)
    is_positive = rng.random(count) < 0.35
    clinical = stays.assign(
        charttime=stays["suspected_at"] + _is_antibiotic_first(stays) * rng.integers(20, 300, count) * MINUTE,
        spec_type_desc=rng.choice(["BLOOD CULTURE", "URINE", "SPUTUM"], count, p=[0.6, 0.25, 0.15]),
        org_itemid=np.where(is_positive, 80002, np.nan),
        org_name=pd.Series("ESCHERICHIA COLI", stays.index).where(is_positive),
    )
    screens = stays.assign(charttime=stays["first_round_at"], spec_type_desc="MRSA SCREEN")
    rows = pd.concat([clinical.dropna(subset="charttime"), screens[rng.random(count) < 0.6]])
    return rows.assign(
        chartdate=rows["charttime"].dt.normalize(), spec_itemid=rows["spec_type_desc"].map(SPECIMEN_ITEMS)
    )


def build_prescriptions(stays: pd.DataFrame, courses: pd.DataFrame) -> pd.DataFrame:
    on_admission = stays.assign(starttime=stays["intime"])
    rows = pd.concat(
        [
            courses.assign(route="IV"),
            on_admission.assign(drug="Heparin", route="SC"),
            on_admission.iloc[::10].assign(drug="Erythromycin 0.5% Ophth Oint", route="OU"),
        ]
    )
    start = rows["starttime"].dt.normalize()
    return rows.assign(startdate=start, enddate=start + 5 * DAY, drug_type="MAIN")


def build_metavision_inputs(hours: pd.DataFrame, courses: pd.DataFrame) -> pd.DataFrame:
    infusions = _select_measurements(hours[hours["is_metavision"]], "norepinephrine", "weight")
    infusions = infusions.assign(
        itemid=NOREPINEPHRINE_ITEMS[1],
        starttime=infusions["charttime"],
        endtime=infusions["charttime"] + HOUR,
        rate=infusions["valuenum"],
        rateuom="mcg/kg/min",
        amount=(infusions["valuenum"] * infusions["weight"] * 60 / 1000).round(3),
        amountuom="mg",
        ordercategoryname="01-Drips",
        ordercategorydescription="Continuous Med",
    )
    doses = courses[courses["is_metavision"]].merge(pd.DataFrame({"dose": range(10)}), how="cross")
    doses["starttime"] += doses["dose"] * 12 * HOUR
    doses = doses[doses["starttime"] < doses["outtime"]]
    doses = doses.assign(
        itemid=doses["drug"].map(ANTIBIOTIC_ITEMS).astype(int),
        endtime=doses["starttime"] + MINUTE,
        amount=1.0,
        amountuom="dose",
        ordercategoryname="08-Antibiotics (IV)",
        ordercategorydescription="Drug Push",
    )
    rows = pd.concat([infusions, doses], ignore_index=True)
    order = rows.groupby(["icustay_id", "itemid"]).ngroup() + 1
    return rows.assign(
        storetime=rows["starttime"] + 2 * MINUTE,
        patientweight=rows["weight"],
        orderid=rows.index + 1,
        linkorderid=order,
        **_FINISHED_STATUS,
    )


def build_carevue_inputs(hours: pd.DataFrame) -> pd.DataFrame:
    rows = _select_measurements(hours[~hours["is_metavision"]], "norepinephrine")
    return rows.assign(
        itemid=NOREPINEPHRINE_ITEMS[0],
        rate=rows["valuenum"],
        rateuom="mcgkgmin",
        storetime=rows["charttime"] + 2 * MINUTE,
        orderid=rows["icustay_id"],
        linkorderid=rows["icustay_id"],
        originalroute="IV Drip",
    )


def build_fluids(hours: pd.DataFrame, is_metavision: bool) -> pd.DataFrame:
    """Build a saline infusion every four hours, with a larger volume while a vasopressor runs."""
    rows = hours.loc[(hours["is_metavision"] == is_metavision) & (hours["hour"] % 4 == 0)]
    return rows[_KEY_COLUMNS].assign(
        itemid=SALINE_ITEMS[is_metavision],
        starttime=rows["charttime"],
        endtime=rows["charttime"] + 4 * HOUR,
        amount=(rows["weight"] * np.where(rows["norepinephrine"].notna(), 15, 5)).round(),
        amountuom="ml",
        **_FINISHED_STATUS,
    )


def build_dialysis(stays: pd.DataFrame) -> pd.DataFrame:
    """Build one session for every third stay with renal failure."""
    rows = stays[stays["is_metavision"] & (stays["organ"] == "renal")].iloc[::3]
    start = rows["first_round_at"] + (rows["failure_hour"] + 3) * HOUR
    return rows.assign(
        itemid=HAEMODIALYSIS_ITEM, starttime=start, endtime=start + 4 * HOUR, **_FINISHED_STATUS
    )


def build_ventilation(stays: pd.DataFrame) -> pd.DataFrame:
    rows = stays[stays["is_metavision"] & (stays["organ"] == "respiration")]
    start = rows["first_round_at"] + rows["failure_hour"] * HOUR
    return rows.assign(
        itemid=INVASIVE_VENTILATION_ITEM,
        starttime=start,
        endtime=rows["outtime"],
        storetime=rows["outtime"],
        value=(rows["outtime"] - start) / MINUTE,
        valueuom="min",
        ordercategoryname="Ventilation",
        **_FINISHED_STATUS,
    )


def _is_antibiotic_first(stays: pd.DataFrame) -> pd.Series:
    """Only MetaVision records dose times, so only there can a dose precede the culture."""
    return stays["is_metavision"] & (stays["icustay_id"] % 5 == 0)


def _select_measurements(hours: pd.DataFrame, name: str, *extra_columns: str) -> pd.DataFrame:
    rows = hours.loc[hours[name].notna(), [*_KEY_COLUMNS, *extra_columns, name]].rename(
        columns={name: "valuenum"}
    )
    return rows.assign(value=rows["valuenum"].astype("str").str.removesuffix(".0"))
