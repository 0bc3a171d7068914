"""Random ICU stays. Times fall on half hours and values near thresholds, so that edges are hit often."""

import math
import random
from dataclasses import dataclass, field
from datetime import timedelta

from tests.support.synthetic_mimic3 import INTUBATED, METAVISION_ANTIBIOTICS, MIDNIGHT

LAB_VALUES = {
    "platelets": [300, 200, 150, 150, 149, 100, 99, 50, 49, 20, 19],
    "bilirubin": [0.4, 0.8, 1.1, 1.1, 1.2, 1.9, 2, 5.9, 6, 12, 15],
    "creatinine": [0.6, 0.9, 1.1, 1.1, 1.2, 2, 3.4, 3.5, 4.9, 5],
}
RATES = {
    "dobutamine": [2],
    "dopamine": [5, 5.1, 15, 16],
    "epinephrine": [0.1, 0.2],
    "norepinephrine": [0.1, 0.11],
}
SPECIMENS = {"BLOOD CULTURE": "blood", "URINE": "clinical", "MRSA SCREEN": "other"}
# Respiratory chart entries and their item ids. None is a ventilator setting.
AIRWAY_ITEMS = {
    None: 220339,
    "Nasal cannula": 226732,
    "Bipap mask": 226732,
    "Endotracheal tube": 226732,
    "Not applicable": 227577,
    "Extubated": 640,
}


@dataclass
class Record:
    """The events of a stay. Every list holds tuples that start with hours since ICU admission."""

    admitted_hour_of_day: float
    discharged: float
    died: float | None = None
    has_vitals: bool = True
    has_other_drugs: bool = True
    labs: dict = field(default_factory=dict)
    pressures: list = field(default_factory=list)
    gcs: list = field(default_factory=list)
    gases: list = field(default_factory=list)
    fio2: list = field(default_factory=list)
    ventilation: list = field(default_factory=list)
    infusions: list = field(default_factory=list)
    urine: list = field(default_factory=list)
    irrigations: list = field(default_factory=list)
    doses: list = field(default_factory=list)
    prescriptions: list = field(default_factory=list)
    cultures: list = field(default_factory=list)

    @property
    def timed_death(self):
        is_timed = self.died is not None and (self.died + self.admitted_hour_of_day) % 24 != 0
        return self.died if is_timed else math.inf

    @property
    def hours(self):
        return min(self.discharged, self.timed_death)


def generate_record(seed):
    rng = random.Random(seed)
    record = Record(admitted_hour_of_day=rng.randrange(48) / 2, discharged=rng.randrange(2, 320) / 2)
    record.has_vitals, record.has_other_drugs = rng.random() < 0.8, rng.random() < 0.5
    if rng.random() < 0.25:
        record.died = rng.randrange(1, int(2 * record.discharged) + 20) / 2

    def draw_times(max_count, earliest=-30):
        slots = range(2 * earliest, int(2 * record.discharged) + 10)
        return sorted(slot / 2 for slot in rng.sample(slots, min(rng.randint(0, max_count), len(slots))))

    def draw_optional(value):
        return value if rng.random() < 0.8 else None

    for name, values in LAB_VALUES.items():
        earlier = [-hours for hours in (9000, 700, 60) if rng.random() < 0.3]
        choices = values[: rng.randint(2, len(values))]
        record.labs[name] = [(hour, rng.choice(choices)) for hour in earlier + draw_times(5)]
    record.pressures = [(hour, rng.choice([69, 70, 85, 90])) for hour in draw_times(10)]
    record.gcs = [
        (
            hour,
            draw_optional(rng.choice([1, 3, 4, 4])),
            draw_optional(rng.choice([INTUBATED, 1, 4, 5, 5])),
            rng.choice([2, 6, 6]),
        )
        for hour in draw_times(5)
    ]
    record.gases = [
        (
            hour,
            rng.choice([60, 84, 100, 120, 200]),
            rng.choice([None, None, 28, 50]),
            rng.choice(["ART", "ART", "VEN", None]),
        )
        for hour in draw_times(12)
    ]
    record.fio2 = [(hour, rng.choice([21, 40, 100])) for hour in draw_times(25)]
    record.ventilation = [
        (hour, entry)
        for hour in draw_times(30)
        for entry in rng.choices(list(AIRWAY_ITEMS), [8, 3, 2, 2, 1, 1], k=rng.randint(1, 3))
    ]
    for start in draw_times(2):
        drug = rng.choice(list(RATES))
        for _ in range(rng.randint(1, 4)):
            end = start + rng.choice([0.5, 0.5, 1, 3])
            record.infusions.append((start, end, drug, rng.choice(RATES[drug])))
            start = end + rng.choice([0, 0, 0.5])
    hour, hourly_ml = rng.randrange(-4, 6), rng.choice([8, 20, 60])
    while hour < record.discharged:
        gap = rng.choice([0.5, 1, 1, 1, 1, 2, 4, 8, 12, 13, 15])
        hour += gap
        record.urine.append((hour, round(gap * hourly_ml * rng.uniform(0.5, 1.5))))
    record.irrigations = draw_times(1)
    record.doses = [(hour, rng.choice(list(METAVISION_ANTIBIOTICS))) for hour in draw_times(6, earliest=0)]
    record.prescriptions = [
        (hour, rng.choice(list(METAVISION_ANTIBIOTICS)), rng.randint(0, 4))
        for hour in draw_times(3, earliest=-60)
    ]
    record.cultures = [
        (hour, rng.choice(list(SPECIMENS)), rng.random() < 0.75) for hour in draw_times(6, earliest=-60)
    ]
    return record


def admit_record(hospital, name, record, last_hour=None):
    """Chart the record. With `last_hour`, the stay ends after that hour and has no later row."""
    start = MIDNIGHT + timedelta(hours=record.admitted_hour_of_day)
    end, died = (record.discharged, record.died) if last_hour is None else (last_hour + 1, None)
    stay = hospital.admit(
        name,
        start=start,
        hours=end,
        died=died,
        has_vitals=record.has_vitals,
        has_medications=record.has_other_drugs,
    )
    if last_hour is not None:
        stay.truncated_at = stay.at(end)
    for lab, results in record.labs.items():
        for hour, value in results:
            stay.lab(hour, lab, value)
    for hour, value in record.pressures:
        stay.chart(hour, 220052, value).chart(hour, 224639, value)
    for hour, value in record.fio2:
        stay.chart(hour, 223835, value)
    for hour, entry in record.ventilation:
        stay.chart(hour, AIRWAY_ITEMS[entry], entry or 5)
    for hour in record.irrigations:
        stay.urine(hour, 500, item=227488)
    for infusion_start, infusion_end, drug, rate in record.infusions:
        stay.infuse(infusion_start, infusion_end if last_hour is None else min(infusion_end, end), drug, rate)
    for hour, drug, days in record.prescriptions:
        stay.prescribe(hour, drug, days=days)
    for add, entries in (
        (stay.gcs, record.gcs),
        (stay.gas, record.gases),
        (stay.urine, record.urine),
        (stay.give, record.doses),
        (stay.culture, record.cultures),
    ):
        for entry in entries:
            add(*entry)
    return stay
