"""Synthetic patients, written in the layout of MIMIC-IV 3.x. Times are hours since ICU admission."""

import csv
import gzip
from collections import defaultdict
from datetime import datetime, timedelta

HEADERS = {
    "hosp/patients": "subject_id gender anchor_age anchor_year anchor_year_group dod",
    "hosp/admissions": "subject_id hadm_id admittime dischtime deathtime admission_type admit_provider_id"
    " admission_location discharge_location insurance language marital_status race edregtime edouttime"
    " hospital_expire_flag",
    "hosp/services": "subject_id hadm_id transfertime prev_service curr_service",
    "hosp/diagnoses_icd": "subject_id hadm_id seq_num icd_code icd_version",
    "hosp/labevents": "labevent_id subject_id hadm_id specimen_id itemid order_provider_id charttime"
    " storetime value valuenum valueuom ref_range_lower ref_range_upper flag priority comments",
    "hosp/prescriptions": "subject_id hadm_id pharmacy_id poe_id starttime stoptime drug_type drug route",
    "hosp/emar": "subject_id hadm_id emar_id emar_seq poe_id pharmacy_id enter_provider_id charttime"
    " medication event_txt scheduletime storetime",
    "hosp/emar_detail": "subject_id emar_id route",
    "hosp/microbiologyevents": "microevent_id subject_id hadm_id micro_specimen_id chartdate charttime"
    " spec_type_desc test_name org_name comments",
    "icu/icustays": "subject_id hadm_id stay_id first_careunit last_careunit intime outtime los",
    "icu/chartevents": "subject_id hadm_id stay_id caregiver_id charttime storetime itemid value valuenum"
    " valueuom warning",
    "icu/outputevents": "subject_id hadm_id stay_id caregiver_id charttime storetime itemid value valueuom",
    "icu/inputevents": "subject_id hadm_id stay_id caregiver_id starttime endtime storetime itemid amount"
    " amountuom rate rateuom patientweight statusdescription originalamount originalrate",
    "icu/procedureevents": "subject_id hadm_id stay_id caregiver_id starttime endtime storetime itemid value"
    " statusdescription originalamount originalrate",
}


def get_timestamp(hour):
    return None if hour is None else datetime(2150, 5, 4) + timedelta(hours=hour)


class Hospital:
    def __init__(self):
        self.rows = defaultdict(list)
        self.ids = {}

    def admit(self, name, **details):
        self.ids[name] = len(self.ids) + 1
        return Stay(self.rows, self.ids[name], **details)

    def write(self, directory):
        for name, header in HEADERS.items():
            path = directory / f"{name}.csv.gz"
            path.parent.mkdir(parents=True, exist_ok=True)
            with gzip.open(path, "wt", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, header.split(), extrasaction="ignore")
                writer.writeheader()
                writer.writerows(self.rows[name.partition("/")[2]])
        return directory


class Stay:
    def __init__(
        self, rows, number, *, age=60, anchor_year=2150, unit="Intensive Care Unit (ICU)", hours=48,
        sex="F", died=None, has_vitals=True, has_medications=True,
    ):  # fmt: skip
        self.rows, self.id = rows, number
        self.add("patients", gender=sex, anchor_age=age, anchor_year=anchor_year)
        outcome = {"deathtime": get_timestamp(died), "hospital_expire_flag": int(died is not None)}
        self.add("admissions", admittime=get_timestamp(-1), dischtime=get_timestamp(100), **outcome)
        self.add("icustays", first_careunit=unit, intime=get_timestamp(0), outtime=get_timestamp(hours))
        # No score changes with these, but an export that lacks them is not evaluable.
        self.lab(0, 50885, 0.5).add("diagnoses_icd", seq_num=9, icd_code="R69", icd_version=10)
        if has_vitals:
            self.chart(0, 220045, 80)
        if has_medications:
            self.prescribe(0, "Heparin", "SC", pharmacy_id=None)
            self.add(
                "inputevents",
                starttime=get_timestamp(0),
                endtime=get_timestamp(1),
                itemid=225152,
                amount=500,
                amountuom="units",
            )

    def add(self, table, **row):
        self.rows[table].append({"subject_id": self.id, "hadm_id": self.id, "stay_id": self.id} | row)
        return self

    def chart(self, hour, item, value, number=None, stored=None):
        number = number if isinstance(value, str) else value
        times = {"charttime": get_timestamp(hour), "storetime": get_timestamp(stored)}
        return self.add("chartevents", itemid=item, value=value, valuenum=number, **times)

    def perform(self, start, end, item):
        return self.add(
            "procedureevents", starttime=get_timestamp(start), endtime=get_timestamp(end), itemid=item
        )

    def infuse(self, start, end, rate, stored):
        """Add an interval of norepinephrine, with `rate` in µg/kg/min."""
        times = {
            "starttime": get_timestamp(start),
            "endtime": get_timestamp(end),
            "storetime": get_timestamp(stored),
        }
        return self.add("inputevents", itemid=221906, rate=rate, rateuom="mcg/kg/min", **times)

    def lab(self, hour, item, value, stored=None, **row):
        number = None if isinstance(value, str) else value
        times = {"charttime": get_timestamp(hour), "storetime": get_timestamp(stored)}
        return self.add("labevents", itemid=item, value=value, valuenum=number, **times, **row)

    def gas(self, hour, po2, kind="ART.", specimen=1):
        for item, value in [(50821, po2), (50816, 100), (52033, kind)]:
            self.lab(hour, item, value, specimen_id=specimen, comments="___")
        return self

    def gcs(self, hour, eye, verbal, motor):
        return self.chart(hour, 220739, *eye).chart(hour, 223900, *verbal).chart(hour, 223901, *motor)

    def urine(self, hour, volume, stored=None):
        return self.add(
            "outputevents",
            charttime=get_timestamp(hour),
            storetime=get_timestamp(stored),
            itemid=226559,
            value=volume,
        )

    def culture(self, hour, specimen="BLOOD CULTURE", **row):
        return self.add(
            "microbiologyevents",
            chartdate=get_timestamp(0),
            charttime=get_timestamp(hour),
            spec_type_desc=specimen,
            **row,
        )

    def prescribe(self, hour, drug="Meropenem", route="IV", hours=30, **row):
        row = {
            "pharmacy_id": self.id,
            "starttime": get_timestamp(hour),
            "stoptime": get_timestamp(hour + hours),
        } | row
        return self.add("prescriptions", drug=drug, route=route, **row)

    def give(self, hour, drug="Meropenem", event="Administered", **row):
        row = {"pharmacy_id": self.id} | row
        return self.add("emar", charttime=get_timestamp(hour), medication=drug, event_txt=event, **row)
