"""Suspicion and onset of a Record, by trying every pair and hour. It shares no code with the SQL."""

import math

from tests.support.brute_force_sofa import score_lab
from tests.support.random_stays import SPECIMENS

WHOLE_DAY = 24 - 1 / 3600
HOSPITAL_DISCHARGE_HOUR = 500
LAB_COMPONENTS = {"platelets": 1, "bilirubin": 2, "creatinine": 5}
COUNTED_KINDS = {"blood": {"blood"}, "clinical": {"blood", "clinical"}, "all": {"blood", "clinical", "other"}}


def get_day_start(record, time):
    return time - (time + record.admitted_hour_of_day) % 24


def get_antibiotic_spans(record):
    """(start, end, drug, is_timed) for each dose and prescription."""
    spans = [(time, time, drug, True) for time, drug in record.doses]
    for time, drug, days in record.prescriptions:
        if days == 0:
            continue  # It stops the day before it starts.
        day = get_day_start(record, time)
        max_delay = 48 if 0 <= day <= record.hours - 24 else 24
        dose_times = [at for at, name in record.doses if name == drug and day <= at < day + max_delay]
        start = min(dose_times, default=day)
        spans.append((start, max(start, day + 24 * (days - 1) + WHOLE_DAY), drug, bool(dose_times)))
    return spans


def is_running_at_record_end(record, treated_until):
    """Whether treatment has a dose in the admission's last 24 hours, or an order in its last 6."""
    record_end = min(record.timed_death, HOSPITAL_DISCHARGE_HOUR)
    last_dose = max((time for time, _ in record.doses if time <= treated_until), default=-math.inf)
    return max(treated_until + 6, last_dose + 24) >= record_end


def find_first_doses(record, min_days, allow_censoring=False):
    spans = get_antibiotic_spans(record)
    for start, _, drug, _ in spans:
        if not any(
            name == drug and other_start < start <= other_end + 48
            for other_start, other_end, name, _ in spans
        ):
            treated_until = start
            for other_start, other_end, _, _ in sorted(spans):
                if other_start <= treated_until + 24:
                    treated_until = max(treated_until, other_end)
            is_censored = allow_censoring and is_running_at_record_end(record, treated_until)
            if is_censored or treated_until - start + 0.001 >= 24 * min_days:
                yield start, any(span[3] for span in spans if span[0] == start and span[2] == drug)


def find_suspicions_without_cultures(record, rules):
    start_times = {start for start, *_ in get_antibiotic_spans(record)}
    return [
        dose
        for dose, _ in find_first_doses(record, rules["min_antibiotic_days"], allow_censoring=True)
        if dose <= record.timed_death
        and sum(dose <= start_time <= dose + 24 for start_time in start_times)
        >= rules["min_antibiotic_doses"]
    ]


def find_paired_suspicions(record, rules):
    cultures = [
        (time if is_timed else get_day_start(record, time), is_timed)
        for time, specimen, is_timed in record.cultures
        if SPECIMENS[specimen] in COUNTED_KINDS[rules["cultures"]]
    ]

    def impute_time(time, is_timed):
        same_day_times = [at for at, timed in cultures if timed and time <= at < time + 24]
        return time if is_timed else min(same_day_times, default=time)

    pair_times = []
    for dose, dose_timed in find_first_doses(record, rules["min_antibiotic_days"]):
        matching_cultures = sorted(
            (culture, culture_timed)
            for culture, culture_timed in cultures
            if dose <= culture + (0 if culture_timed else WHOLE_DAY) + rules["culture_to_antibiotic_hours"]
            and culture <= dose + (0 if dose_timed else WHOLE_DAY) + rules["antibiotic_to_culture_hours"]
            and max(dose, culture) <= record.timed_death
        )
        for culture in matching_cultures[: 1 if rules["paired_cultures"] == "earliest" else None]:
            pair_times.append(min(impute_time(dose, dose_timed), impute_time(*culture)))
    return pair_times


def find_episode_times(record, rules):
    find_suspicions = (
        find_suspicions_without_cultures if rules["cultures"] == "none" else find_paired_suspicions
    )
    starts = []
    for time in sorted(find_suspicions(record, rules)):
        if not starts or time > starts[-1] + 24:
            starts.append(time)
    return [time for time in starts if -24 <= time <= record.hours]


def find_rise_hour(record, sofa, suspected, rules):
    opens, closes = suspected - rules["hours_before_suspicion"], suspected + rules["hours_after_suspicion"]
    window = [hour for hour in range(len(sofa)) if opens <= hour + 1 <= closes]
    prior = {}
    for lab, results in record.labs.items():
        earlier = [value for time, value in sorted(results) if opens - 365 * 24 <= time < opens]
        prior[lab] = score_lab(lab, earlier[-1]) if earlier else 0

    def get_baseline_score(hour):
        points = list(sofa[hour])
        for lab, component in LAB_COMPONENTS.items():
            if not any(-23 <= time < hour + 1 and time <= record.hours for time, _ in record.labs[lab]):
                points[component] = max(points[component], prior[lab])
        return sum(points)

    lowest = sum(prior.values()) if opens < 0 else math.inf
    for hour in window:
        baseline = {"lowest": lowest, "first": sum(sofa[window[0]]), "zero": 0}[rules["sofa_baseline"]]
        if sum(sofa[hour]) - baseline >= 2:
            return hour
        lowest = min(lowest, get_baseline_score(hour))
    return None


def is_evaluable(record):
    has_vitals = record.has_vitals or any(0 <= time <= record.hours for time, _ in record.pressures)
    return has_vitals and bool(record.has_other_drugs or record.doses or record.prescriptions)


def find_onset(record, sofa, rules):
    """The onset's time and hour, or None."""
    if not is_evaluable(record):
        return None
    for suspected in find_episode_times(record, rules)[: 1 if rules["episodes"] == "first" else None]:
        hour = find_rise_hour(record, sofa, suspected, rules)
        if hour is not None:
            rise, suspicion = (hour + 1, hour), (suspected, math.floor(suspected))
            earlier = tuple(map(min, rise, suspicion, strict=True))
            return {"sofa_rise": rise, "suspicion": suspicion, "earlier": earlier}[rules["onset"]]
    return None
