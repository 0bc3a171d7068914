"""KDIGO, SOFA-2 and septic shock from a Record, by brute force. It shares no code with the SQL."""

import math
import random
from fractions import Fraction
from itertools import pairwise

from tests.support import random_stays
from tests.support.brute_force_sofa import filter_to_stay
from tests.support.synthetic_mimic3 import INTUBATED

ITEMS = {"lactate": 50813, "potassium": 50971, "ph": 50820, "bicarbonate": 50882}
DIALYSIS, BALLOON_PUMP, SPO2 = 224154, 227980, 220277
RATES = {
    "norepinephrine": [0.1, 0.2, 0.21, 0.4, 0.41],
    "epinephrine": [0.1, 0.2],
    "dopamine": [20, 21, 40, 41],
    "phenylephrine": [1],
    "dobutamine": [2],
}
EQUIVALENTS = {"norepinephrine": 1, "epinephrine": 1, "dopamine": 0.01, "phenylephrine": 0.1, "dobutamine": 0}


def to_fraction(number):
    return Fraction(str(number))


def generate_record(seed):
    """Return a random stay with the inputs of these rules, and values at their thresholds."""
    record, rng = random_stays.generate_record(seed), random.Random(-seed)

    def draw_entries(max_count, values, earliest=-20):
        slots = range(2 * earliest, int(2 * record.discharged))
        chosen = sorted(rng.sample(slots, min(rng.randint(0, max_count), len(slots))))
        return [(slot / 2, rng.choice(values)) for slot in chosen]

    record.labs["creatinine"] = draw_entries(12, [1, 1, 1.2, 1.29, 1.3, 1.5, 2, 2.1, 3, 3.5, 3.7, 4], -200)
    record.labs["platelets"] = draw_entries(4, [151, 150, 101, 100, 81, 80, 51, 50])
    record.labs["bilirubin"] = draw_entries(4, [1.2, 1.3, 3, 3.1, 6, 6.1, 12, 12.1])
    record.others = {
        "lactate": draw_entries(14, [1, 2, 2.1, 5]),
        "potassium": draw_entries(2, [5.9, 6]),
        "ph": draw_entries(3, [7.2, 7.21]),
        "bicarbonate": draw_entries(3, [12, 13]),
    }
    record.has_vitals = True
    record.spo2 = draw_entries(15, [80, 90, 97, 98])
    record.dialysis = [time for time, _ in draw_entries(2, [1])] if rng.random() < 0.3 else []
    record.infusions = []
    for start, _ in draw_entries(3, [1]):
        for drug in rng.sample(list(RATES), rng.randint(1, 3)):
            if all(drug != earlier for _, _, earlier, _ in record.infusions):
                started = start + rng.choice([0, 0.5, 1])
                for _ in range(rng.randint(1, 3)):
                    ended = started + rng.choice([0.5, 1, 3])
                    record.infusions.append((started, ended, drug, rng.choice(RATES[drug])))
                    started = ended + rng.choice([0, 0, 0.5])
    if rng.random() < 0.3:
        record.urine = [(time, 0 if 10 < time < 30 else volume) for time, volume in record.urine]
    return record


def admit_record(hospital, name, record):
    stay = random_stays.admit_record(hospital, name, record)
    for lab, results in record.others.items():
        for time, value in results:
            stay.lab(time, ITEMS[lab], value)
    for time, value in record.spo2:
        stay.chart(time, SPO2, value)
    for time in record.dialysis:
        stay.chart(time, DIALYSIS, 500)
    return stay


def get_icu_hours(record):
    return range(max(math.ceil(record.hours), 1))


def is_on_dialysis(record, hour):
    return any(time < hour + 1 and hour < time + 4 and time <= record.hours for time in record.dialysis)


def stage_creatinine(record):
    draws = [(time, to_fraction(value)) for time, value in record.labs["creatinine"]]
    for time, value in draws:
        ratio = value / min(earlier for at, earlier in draws if time - 168 <= at <= time)
        rise = value - min(earlier for at, earlier in draws if time - 48 <= at <= time)
        has_risen = ratio >= 1.5 or rise >= to_fraction(0.3)
        if -23 <= time <= record.hours:
            yield time, 3 if ratio >= 3 or (value >= 4 and has_risen) else 2 if ratio >= 2 else int(has_risen)


def stage_urine(record):
    """The stage and the 6-hour rate of each hour with an output. Each pressure is also a weight."""
    weights = sorted(filter_to_stay(record, record.pressures), key=lambda entry: (abs(entry[0]), -entry[1]))
    outputs = [
        (math.floor(time), volume, to_fraction(min(time - previous, 13)))
        for (previous, _), (time, volume) in pairwise(filter_to_stay(record, record.urine))
    ]
    # An hour whose only volume is 0, after a gap of 13 hours or more, is no measurement.
    hours = sorted(
        hour
        for hour in {hour for hour, _, _ in outputs}
        if any(volume for at, volume, _ in outputs if at == hour)
        or sum(length for at, _, length in outputs if at == hour) < 13
    )
    outputs = [output for output in outputs if output[0] in hours]

    def compute_rate(hour, span):
        for first in reversed(hours):
            counted = [(volume, length) for at, volume, length in outputs if first <= at <= hour]
            if (covered := sum(length for _, length in counted)) >= span:
                return sum(volume for volume, _ in counted) / covered / weights[0][1]
        return math.inf

    irrigations = [time for time in record.irrigations if -24 <= time <= record.hours]
    for hour in hours if weights else []:
        if compute_rate(hour, 6) < math.inf and not any(hour - 23 <= time < hour + 1 for time in irrigations):
            is_stage_3 = compute_rate(hour, 24) < to_fraction(0.3) or compute_rate(hour, 12) == 0
            yield (
                hour,
                3 if is_stage_3 else 2 if compute_rate(hour, 12) < 0.5 else int(compute_rate(hour, 6) < 0.5),
                compute_rate(hour, 6),
            )


def compute_hourly_kdigo(record):
    creatinines, urines = list(stage_creatinine(record)), list(stage_urine(record))
    for hour in get_icu_hours(record):
        stages = [stage for time, stage in creatinines if hour <= time < hour + 1]
        stages = stages or [stage for time, stage in creatinines if time < hour][-1:]
        stages += [stage for at, stage, _ in urines if max(hour - 13, -24) < at <= hour][-1:]
        yield max(stages + [3] * is_on_dialysis(record, hour), default=None)


def iterate_half_hours(record):
    """Yield each half hour, with the rate and the start time of every running drug."""
    run_starts = {}
    infusions = [infusion for infusion in record.infusions if infusion[1] >= -24]
    for time in (step / 2 for step in range(-80, math.ceil(2 * record.hours))):
        rates = {drug: to_fraction(rate) for start, end, drug, rate in infusions if start <= time < end}
        run_starts = {drug: run_starts.get(drug, time) for drug in rates}
        yield time, rates, run_starts


def compute_hourly_equivalents(record):
    highest = dict.fromkeys(get_icu_hours(record), 0)
    for time, rates, _ in iterate_half_hours(record):
        if time >= 0:
            total = sum(to_fraction(EQUIVALENTS[drug]) * rate for drug, rate in rates.items())
            highest[int(time)] = max(highest[int(time)], float(total))
    return list(highest.values())


def score_pressors(record):
    for time, rates, run_starts in iterate_half_hours(record):
        if counted := {drug: rate for drug, rate in rates.items() if time >= run_starts[drug] + 1}:
            total = counted.pop("norepinephrine", 0) + counted.pop("epinephrine", 0)
            points = 2 + (total > to_fraction(0.2)) + (total > to_fraction(0.4)) + bool(total and counted)
            dopamine = counted["dopamine"] if not total and set(counted) == {"dopamine"} else 0
            yield time, max(min(points, 4), 2 + (dopamine > 20) + (dopamine > 40))


def get_respiratory_support(record, hour):
    """Whether there is ventilation at some time in the hour, and whether there is any oxygen at all."""
    entries = [entry for entry in filter_to_stay(record, record.ventilation) if entry[1] != "Not applicable"]
    is_ventilated = has_oxygen = False
    for time in (hour, hour + 0.5):
        last = max((at for at, _ in entries if time - 8 < at <= time), default=None)
        latest = {entry for at, entry in entries if at == last}
        if latest and "Extubated" not in latest:
            is_ventilated |= "Bipap mask" in latest or "Nasal cannula" not in latest
        has_oxygen |= "Nasal cannula" in latest
    return is_ventilated, is_ventilated or has_oxygen


def score_oxygenation(record, readings, limits):
    for time, value, fio2 in filter_to_stay(record, readings):
        charted = [setting for at, setting in filter_to_stay(record, record.fio2) if time - 4 <= at <= time]
        if (fio2 := fio2 or (charted[-1] if charted else None)) and 100 * value <= 713 * fio2:
            points = sum(Fraction(100 * value, fio2) <= limit for limit in limits)
            yield time, points if get_respiratory_support(record, math.floor(time))[0] else min(points, 2)


def score_brain(record):
    parts, points = [None, None, None], 0
    for time, *charted in filter_to_stay(record, record.gcs):
        parts = eye, verbal, motor = [
            old if new is None else new for old, new in zip(parts, charted, strict=True)
        ]
        if verbal is None:
            points = min(6 - motor, 4)
        elif verbal != INTUBATED:
            points = sum((eye or 4) + verbal + motor <= limit for limit in (14, 12, 8, 5))
        yield time, points


def get_last_24_hours(scored, hour):
    return [points for time, points in scored if hour - 23 <= time < hour + 1]


def get_worst_or_carried(scored, hour):
    """The points of the last 24 hours, else of the last hour that had any, else 0."""
    earlier = [math.floor(time) for time, _ in scored if -23 <= time < hour + 1]
    return max(
        get_last_24_hours(scored, hour)
        or [points for time, points in scored if earlier and math.floor(time) == max(earlier)],
        default=0,
    )


def score_lab(lab, value):
    if lab == "platelets":
        return sum(value <= limit for limit in (150, 100, 80, 50))
    return sum(value > limit for limit in {"bilirubin": (1.2, 3, 6, 12), "creatinine": (1.2, 2, 3.5)}[lab])


def compute_hourly_sofa2(record):
    """For each ICU hour: brain, respiration, cardiovascular, liver, kidney and hemostasis."""
    labs = {
        lab: [(time, score_lab(lab, value)) for time, value in filter_to_stay(record, results)]
        for lab, results in record.labs.items()
    }
    others = {lab: filter_to_stay(record, results) for lab, results in record.others.items()}
    arterial = [gas[:3] for gas in record.gases if gas[3] == "ART" or (gas[3] is None and gas[1] >= 70)]
    gases = list(score_oxygenation(record, arterial, (300, 225, 150, 75)))
    readings = [(time, value, None) for time, value in record.spo2 if value < 98]
    saturations = list(score_oxygenation(record, readings, (300, 250, 200, 120)))
    gas_hours = {math.floor(time) for time, _ in gases}
    either = gases + [entry for entry in saturations if math.floor(entry[0]) not in gas_hours]
    pressures = [(time, int(value < 70)) for time, value in filter_to_stay(record, record.pressures)]
    brain, pressors, urines = (
        list(score_brain(record)),
        list(score_pressors(record)),
        list(stage_urine(record)),
    )
    for hour in get_icu_hours(record):
        oxygen = get_last_24_hours(gases, hour) or get_last_24_hours(saturations, hour)
        creatinine = get_worst_or_carried(labs["creatinine"], hour)
        urine = get_last_24_hours([(at, (stage, rate)) for at, stage, rate in urines], hour)
        is_failing = creatinine > 0 or any(rate < to_fraction(0.3) for _, rate in urine)
        is_deranged = max(get_last_24_hours(others["potassium"], hour), default=0) >= 6 or (
            min(get_last_24_hours(others["ph"], hour), default=9) <= 7.2
            and min(get_last_24_hours(others["bicarbonate"], hour), default=99) <= 12
        )
        was_dialysed = any(
            is_on_dialysis(record, earlier) for earlier in range(max(hour - 71, -23), hour + 1)
        )
        yield (
            get_worst_or_carried(brain, hour),
            max(oxygen)
            if oxygen
            else get_worst_or_carried(either, hour) * get_respiratory_support(record, hour)[1],
            max(get_last_24_hours(pressors, hour), default=get_worst_or_carried(pressures, hour)),
            get_worst_or_carried(labs["bilirubin"], hour),
            4 if was_dialysed or (is_failing and is_deranged) else max([creatinine, *(s for s, _ in urine)]),
            get_worst_or_carried(labs["platelets"], hour),
        )


def compute_shock(record, sepsis_onset, treated_at):
    """Whether a septic stay has shock, or None if no lactate can tell, and its onset."""
    runs = {
        (drug, started): time + 0.5
        for time, _, run_starts in iterate_half_hours(record)
        for drug, started in run_starts.items()
    }
    opens, closes = max(sepsis_onset, treated_at) - 24, sepsis_onset + 72
    infusions = [
        (started, ended)
        for (drug, started), ended in runs.items()
        if drug != "dobutamine" and ended - started >= 1 and max(started, opens) <= closes and ended >= opens
    ]
    pairs = [
        (max(sepsis_onset, started, time), lactate)
        for started, ended in infusions
        for time, lactate in filter_to_stay(record, record.others["lactate"])
        if started - 6 <= time <= ended + 6 and opens <= time <= closes
    ]
    onset = min((time for time, lactate in pairs if lactate > 2), default=None)
    return None if infusions and not pairs else onset is not None, onset
