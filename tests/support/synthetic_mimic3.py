"""Synthetic patients, written as MIMIC-III files. Times are hours since ICU admission."""

import csv
from collections import defaultdict
from datetime import datetime, timedelta

import yaml

from sepsis_warehouse.common import resources

SOURCES = resources.PROJECT_DIR / "dbt_project/models/staging/mimic3/_sources.yml"
MIDNIGHT = datetime(2150, 5, 4)
LABS = {"platelets": 51265, "bilirubin": 50885, "creatinine": 50912}
METAVISION_PRESSORS = {
    "dobutamine": 221653,
    "dopamine": 221662,
    "epinephrine": 221289,
    "norepinephrine": 221906,
    "phenylephrine": 221749,
    "vasopressin": 222315,
    "milrinone": 221986,
}
METAVISION_ANTIBIOTICS = {"vancomycin": 225798, "meropenem": 225883, "cefepime": 225851}
INTUBATED = "No Response-ETT"


class Hospital:
    def __init__(self):
        self.rows = defaultdict(list)
        self.stays = {}

    def admit(self, name, **details):
        self.stays[name] = Stay(self, len(self.stays) + 1, **details)
        return self.stays[name]

    def write(self, directory):
        directory.mkdir(parents=True, exist_ok=True)
        for table in yaml.safe_load(SOURCES.read_text(encoding="utf-8"))["sources"][0]["tables"]:
            names = dict.fromkeys(
                ["subject_id", "hadm_id", "icustay_id", *(c["name"] for c in table["columns"])]
            )
            with (directory / f"{table['name'].upper()}.csv").open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(names))
                writer.writeheader()
                writer.writerows(self.rows[table["name"]])
        return directory


class Stay:
    def __init__(
        self, hospital, number, *, hours=72, start=MIDNIGHT, born=datetime(2090, 1, 1), after=None,
        system="metavision", service="MED", sex="F", died=None, has_vitals=True, has_medications=True,
    ):  # fmt: skip
        self.hospital, self.id, self.start, self.hours = hospital, number, start, hours
        self.patient = after.patient if after else number
        # Rows later than this are omitted, as if the record had been exported at that time.
        self.truncated_at = None
        end = self.at(hours)
        self.add("icustays", dbsource=system, first_careunit="MICU", intime=start, outtime=end)
        if not after:
            self.add("patients", gender=sex, dob=born)
            outcome = {"deathtime": self.at(died), "hospital_expire_flag": int(died is not None)}
            self.add("admissions", admittime=self.at(-1), dischtime=self.at(500), **outcome)
            self.add("services", transfertime=self.at(-1), curr_service=service)
        # No score reads either of these, but a stay without them is not evaluable.
        if has_vitals:
            self.chart(0, 220051, 70)
        if has_medications:
            self.prescribe(0, "Heparin", "SC")

    def at(self, hour):
        return None if hour is None else self.start + timedelta(hours=hour)

    def get_date(self, hour):
        return self.at(hour).replace(hour=0, minute=0, second=0)

    def add(self, table, **row):
        event_time = row.get("charttime") or row.get("starttime")
        if not (self.truncated_at and event_time and event_time >= self.truncated_at):
            ids = {"subject_id": self.patient, "hadm_id": self.patient, "icustay_id": self.id}
            self.hospital.rows[table].append(ids | row)
        return self

    def record(self, table, hour, item, value, **row):
        number = None if isinstance(value, str) else value
        row = {"itemid": item, "charttime": self.at(hour), "value": value, "valuenum": number} | row
        return self.add(table, **row)

    def chart(self, hour, item, value, **row):
        return self.record("chartevents", hour, item, value, **row)

    def lab(self, hour, name_or_item, value, **row):
        return self.record("labevents", hour, LABS.get(name_or_item, name_or_item), value, **row)

    def gas(self, hour, po2, fio2=None, specimen="ART"):
        for item, value in ((50821, po2), (50816, fio2), (50800, specimen)):
            if value is not None:
                self.lab(hour, item, value)
        return self

    def gcs(self, hour, eye=None, verbal=None, motor=None):
        for item, value in ((220739, eye), (223900, verbal), (223901, motor)):
            if value is not None:
                self.chart(hour, item, value, valuenum=1 if value == INTUBATED else value)
        return self

    def peep(self, hour):
        return self.chart(hour, 220339, 5)

    def urine(self, hour, volume, item=226559):
        return self.add("outputevents", itemid=item, charttime=self.at(hour), value=volume)

    def infuse(self, start, end, drug, rate, **row):
        row = {"rateuom": "mcg/kg/min", "statusdescription": "FinishedRunning", "cancelreason": 0} | row
        item = METAVISION_PRESSORS[drug]
        return self.add(
            "inputevents_mv", itemid=item, starttime=self.at(start), endtime=self.at(end), rate=rate, **row
        )

    def carevue_rate(self, hour, item, rate, unit="mcgkgmin", **row):
        return self.add(
            "inputevents_cv", itemid=item, charttime=self.at(hour), rate=rate, rateuom=unit, **row
        )

    def carevue_amount(self, hour, item, amount):
        return self.add("inputevents_cv", itemid=item, charttime=self.at(hour), amount=amount)

    def give(self, hour, drug="meropenem", item=None, **row):
        item = item or METAVISION_ANTIBIOTICS[drug]
        return self.add("inputevents_mv", itemid=item, starttime=self.at(hour), endtime=self.at(hour), **row)

    def prescribe(self, hour, drug="Meropenem", route="IV", days=1, **row):
        first = self.get_date(hour)
        last = first + timedelta(days=days - 1)
        return self.add("prescriptions", startdate=first, enddate=last, drug=drug, route=route, **row)

    def culture(self, hour, specimen="BLOOD CULTURE", timed=True, organism=None):
        times = {"chartdate": self.get_date(hour), "charttime": self.at(hour) if timed else None}
        return self.add("microbiologyevents", spec_type_desc=specimen, org_name=organism, **times)

    def suspect(self, hour, drug="meropenem"):
        return self.culture(hour).give(hour, drug)
