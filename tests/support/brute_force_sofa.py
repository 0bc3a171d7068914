"""A brute-force reference for the hourly SOFA of a Record. It shares no code with the SQL."""

import math
from fractions import Fraction
from itertools import pairwise

from tests.support.synthetic_mimic3 import INTUBATED


def score_lab(lab, value):
    if lab == "platelets":
        return sum(value < limit for limit in (150, 100, 50, 20))
    return sum(
        value >= limit for limit in {"bilirubin": (1.2, 2, 6, 12), "creatinine": (1.2, 2, 3.5, 5)}[lab]
    )


def filter_to_stay(record, entries):
    return [entry for entry in entries if -24 <= entry[0] <= record.hours]


def get_worst_points(scored, hour, carry=False):
    """The maximum points among (time, points) in the 24 hours ending with this one."""
    past = [(time, points) for time, points in scored if -23 <= time < hour + 1]
    recent = [points for time, points in past if time >= hour - 23]
    if recent:
        return max(recent)
    return max(past)[1] if carry and past else 0


def is_ventilated(record, time):
    recent = [
        (at, entry)
        for at, entry in filter_to_stay(record, record.ventilation)
        if time - 8 <= at <= time and entry != "Not applicable"
    ]
    latest = {entry for at, entry in recent if at == recent[-1][0]}
    if not latest or "Extubated" in latest:
        return False
    return "Bipap mask" in latest or "Nasal cannula" not in latest


def score_gases(record, delay):
    for time, po2, fio2, specimen in record.gases:
        if fio2 is None:
            charted = [value for at, value in filter_to_stay(record, record.fio2) if time - 4 <= at <= time]
            fio2 = charted[-1] if charted else None
        if fio2 and (specimen == "ART" or (specimen is None and po2 >= 70)):
            limits = (400, 300, 200, 100) if is_ventilated(record, time) else (400, 300)
            yield time + delay, sum(Fraction(100 * po2, fio2) < limit for limit in limits)


def score_gcs(record, rule):
    parts, before_intubation = [4, 5, 6], 15
    for time, *charted in filter_to_stay(record, record.gcs):
        parts = [old if new is None else new for old, new in zip(parts, charted, strict=True)]
        total = sum(1 if part == INTUBATED else part for part in parts)
        if INTUBATED in parts:
            total = {"last_before": before_intubation, "normal": 15, "as_charted": total}[rule]
        else:
            before_intubation = total
        yield time, sum(total < limit for limit in (15, 13, 10, 6))


def score_pressors(record):
    """Steps through the stay half an hour at a time."""
    running_since = {}
    infusions = [infusion for infusion in record.infusions if infusion[1] >= -24]
    for step in range(-80, math.ceil(2 * record.hours)):
        time = step / 2
        running = [(drug, rate) for start, end, drug, rate in infusions if start <= time < end]
        running_since = {drug: running_since.get(drug, time) for drug, _ in running}
        for drug, rate in running:
            if time >= running_since[drug] + 1:
                bands = {"dobutamine": 2, "dopamine": 2 + (rate > 5) + (rate > 15)}
                yield time, bands.get(drug, 3 + (rate > 0.1))


def score_urine(record, hours):
    outputs = filter_to_stay(record, record.urine)
    irrigations = [time for time in record.irrigations if time <= record.hours]
    for hour in hours:
        volume = covered = 0
        for (previous, _), (time, amount) in pairwise(outputs):
            if hour - 23 <= time < hour + 1:
                volume += amount
                covered += min(time - previous, 13)
        if covered >= 22 and not any(hour - 23 <= time < hour + 1 for time in irrigations):
            yield hour, 4 if 24 * volume < 200 * covered else 3 if 24 * volume < 500 * covered else 0


def compute_hourly_sofa(record, carry_last_value=True, intubated_gcs="last_before", lab_delay=0):
    """For each ICU hour: respiration, coagulation, liver, cardiovascular, cns and renal."""
    hours = range(max(math.ceil(record.hours), 1))
    labs = {
        lab: filter_to_stay(record, [(time + lab_delay, score_lab(lab, value)) for time, value in results])
        for lab, results in record.labs.items()
    }
    gases = filter_to_stay(record, score_gases(record, lab_delay))
    circulation = [(time, int(value < 70)) for time, value in filter_to_stay(record, record.pressures)]
    circulation += score_pressors(record)
    gcs = list(score_gcs(record, intubated_gcs))
    urine = list(score_urine(record, hours))
    return [
        (
            get_worst_points(gases, hour),
            get_worst_points(labs["platelets"], hour, carry_last_value),
            get_worst_points(labs["bilirubin"], hour, carry_last_value),
            get_worst_points(circulation, hour),
            get_worst_points(gcs, hour, carry_last_value),
            max(get_worst_points(labs["creatinine"], hour, carry_last_value), get_worst_points(urine, hour)),
        )
        for hour in hours
    ]
