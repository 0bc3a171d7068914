"""Worked cases at each boundary of the outcome rules: the charted records and the expected result."""

from datetime import timedelta

from tests.support.brute_force_outcomes import BALLOON_PUMP, DIALYSIS, ITEMS, SPO2
from tests.support.synthetic_mimic3 import INTUBATED, MIDNIGHT

DEVICE, WEIGHT, FIO2, PRESSURE, TEMPERATURE = 226732, 224639, 223835, 220052, 223762
MINUTE = 1 / 60
CASES = {}


def add_case(name, table, column, expected, chart, hour=None, **details):
    assert name not in CASES
    CASES[name] = (table, column, hour, expected, chart, details)


def record_labs(*results):
    def chart(stay):
        for hour, name, value in results:
            stay.lab(hour, ITEMS.get(name, name), value)

    return chart


def record_infusions(*infusions, **row):
    def chart(stay):
        for infusion in infusions:
            stay.infuse(*infusion, **row)

    return chart


def record_urine(hourly_ml, hours):
    """At 100 kg. The first output only marks the start of collection."""

    def chart(stay):
        stay.chart(0, WEIGHT, 100)
        for hour in range(hours + 1):
            stay.urine(hour, hourly_ml)

    return chart


def combine_charts(*charts):
    return lambda stay: [chart(stay) for chart in charts]


def record_chart_events(*entries):
    return lambda stay: [stay.chart(*entry) for entry in entries]


def record_sepsis(*charts):
    """Sepsis begins at 30:00."""
    return combine_charts(
        lambda stay: stay.suspect(29).lab(1, "platelets", 300).lab(29.5, "platelets", 40), *charts
    )


for first, second, hours, stage in [
    (1, 1.29, 48, 0), (1, 1.3, 48, 1), (1, 1.3, 48.5, 0), (1, 1.49, 168, 0), (1, 1.5, 168, 1),
    (1, 1.5, 168.5, 0),
    (1, 1.99, 24, 1), (1, 2, 24, 2), (1, 2.99, 24, 2), (1, 3, 24, 3), (3.6, 3.9, 24, 1), (3.7, 4, 24, 3),
    (3.8, 4, 24, 0),
]:  # fmt: skip
    chart = record_labs((10 - hours, "creatinine", first), (10, "creatinine", second))
    add_case(
        f"creatinine {first} to {second} in {hours} h",
        "organ_support_hourly",
        "kdigo_stage",
        stage,
        chart,
        10,
    )

for ml, hours, stage in [
    (49, 5, None), (50, 6, 0), (49, 6, 1), (49, 11, 1), (49, 12, 2), (29, 23, 2), (30, 24, 2), (29, 24, 3),
    (0, 11, 1), (0, 12, 3), (1, 12, 2),
]:  # fmt: skip
    name, chart = f"{ml} mL/h for {hours} h", record_urine(ml, hours)
    add_case(f"KDIGO at {name}", "organ_support_hourly", "kdigo_stage", stage, chart, hours)
    add_case(f"SOFA-2 at {name}", "sofa2_hourly", "kidney", stage or 0, chart, hours)

for hour, stage in [(12, 3), (13, None)]:
    chart = combine_charts(record_urine(500, 0), lambda stay, hour=hour: stay.urine(hour, 0))
    add_case(f"0 mL after {hour} h with no entry", "organ_support_hourly", "kdigo_stage", stage, chart, hour)

dialysis = record_chart_events((1, DIALYSIS, 500))
add_case("dialysis is stage 3", "organ_support_hourly", "kdigo_stage", 3, dialysis, 4)
add_case("dialysis lapses", "organ_support_hourly", "is_on_renal_replacement", False, dialysis, 5)
add_case("between sessions", "sofa2_hourly", "kidney", 4, dialysis, 75, hours=99)
add_case("after the last session", "sofa2_hourly", "kidney", 0, dialysis, 76, hours=99)

for lab, organ, points in [
    ("platelets", "hemostasis", {151: 0, 150: 1, 101: 1, 100: 2, 81: 2, 80: 3, 51: 3, 50: 4}),
    ("bilirubin", "liver", {1.2: 0, 1.3: 1, 3: 1, 3.1: 2, 6: 2, 6.1: 3, 12: 3, 12.1: 4}),
    ("creatinine", "kidney", {1.2: 0, 1.3: 1, 2: 1, 2.1: 2, 3.5: 2, 3.6: 3, 9: 3}),
]:
    for value, expected in points.items():
        add_case(f"{lab} {value}", "sofa2_hourly", organ, expected, record_labs((1, lab, value)), 60)

for values, expected in [
    ({"creatinine": 1.3, "potassium": 6}, 4), ({"creatinine": 1.3, "potassium": 5.9}, 1),
    ({"creatinine": 1.2, "potassium": 6}, 0), ({"creatinine": 1.3, "ph": 7.2, "bicarbonate": 12}, 4),
    ({"creatinine": 1.3, "ph": 7.21, "bicarbonate": 12}, 1), ({"creatinine": 1.3, "ph": 7.2,
    "bicarbonate": 13}, 1),
]:  # fmt: skip
    add_case(
        f"criteria {values}",
        "sofa2_hourly",
        "kidney",
        expected,
        record_labs(*((1, *each) for each in values.items())),
        1,
    )

for parts, expected in {
    (4, 5, 6): 0, (4, 4, 6): 1, (3, 4, 6): 1, (3, 4, 5): 2, (2, 2, 5): 2, (2, 2, 4): 3, (1, 1, 4): 3,
    (1, 1, 3): 4,
    (None, None, 6): 0, (None, None, 5): 1, (None, None, 4): 2, (None, None, 3): 3, (None, None, 2): 4,
    (1, INTUBATED, 1): 0,
}.items():  # fmt: skip
    add_case(
        f"GCS {parts}", "sofa2_hourly", "brain", expected, lambda stay, parts=parts: stay.gcs(1, *parts), 1
    )
add_case(
    "GCS before the tube",
    "sofa2_hourly",
    "brain",
    2,
    lambda stay: stay.gcs(1, 3, 3, 5).gcs(30, 1, INTUBATED, 1),
    31,
)

for device, points in {
    "Endotracheal tube": {301: 0, 300: 1, 226: 1, 225: 2, 151: 2, 150: 3, 76: 3, 75: 4},
    "High flow nasal cannula": {75: 4},
    "Non-rebreather": {75: 2},
}.items():
    for po2, expected in points.items():
        chart = combine_charts(
            record_chart_events((1, DEVICE, device)), lambda stay, po2=po2: stay.gas(1, po2, 100)
        )
        add_case(f"PaO2/FiO2 {po2} on {device}", "sofa2_hourly", "respiration", expected, chart, 1)

for spo2, fio2, expected in [
    (91, 30, 0), (90, 30, 1), (76, 30, 1), (75, 30, 2), (81, 40, 2), (80, 40, 3), (97, 80, 3), (96, 80, 4),
    (98, 100, 0),
]:  # fmt: skip
    chart = record_chart_events((1, DEVICE, "Bipap mask"), (1, FIO2, fio2), (1, SPO2, spo2))
    add_case(f"SpO2 {spo2} at {fio2}%", "sofa2_hourly", "respiration", expected, chart, 1)
chart = combine_charts(record_chart_events((1, FIO2, 50), (2, SPO2, 80)), lambda stay: stay.gas(1, 200))
add_case("a gas takes precedence over SpO2", "sofa2_hourly", "respiration", 0, chart, 2)

for rates, expected in [
    ({"norepinephrine": 0.2}, 2), ({"norepinephrine": 0.21}, 3), ({"norepinephrine": 0.4}, 3),
    ({"norepinephrine": 0.41}, 4), ({"norepinephrine": 0.1, "epinephrine": 0.1}, 2),
    ({"norepinephrine": 0.1, "epinephrine": 0.11}, 3), ({"norepinephrine": 0.2, "milrinone": 0.5}, 3),
    ({"norepinephrine": 0.21, "phenylephrine": 1}, 4), ({"phenylephrine": 5, "dobutamine": 5}, 2),
    ({"dopamine": 20}, 2), ({"dopamine": 21}, 3), ({"dopamine": 40}, 3), ({"dopamine": 41}, 4),
    ({"dopamine": 41, "dobutamine": 5}, 2), ({"dopamine": 41, "norepinephrine": 0.1}, 3),
]:  # fmt: skip
    add_case(
        f"{rates}",
        "sofa2_hourly",
        "cardiovascular",
        expected,
        record_infusions(*((1, 3, *each) for each in rates.items())),
        2,
    )
add_case(
    "a short infusion",
    "sofa2_hourly",
    "cardiovascular",
    0,
    record_infusions((1, 1.9, "norepinephrine", 1)),
    2,
)
add_case("MAP 70", "sofa2_hourly", "cardiovascular", 0, record_chart_events((1, PRESSURE, 70)), 1)
add_case("MAP 69", "sofa2_hourly", "cardiovascular", 1, record_chart_events((1, PRESSURE, 69)), 1)
add_case(
    "a balloon pump", "sofa2_hourly", "cardiovascular", 4, record_chart_events((1, BALLOON_PUMP, "1:1")), 1
)
add_case(
    "SOFA has its four drugs",
    "sofa_hourly",
    "cardiovascular",
    0,
    record_infusions((1, 5, "phenylephrine", 2)),
    3,
)

for name, expected, chart in [
    ("vasopressin by the hour", 0.1, record_infusions((1, 2, "vasopressin", 2.4), rateuom="units/hour")),
    (
        "drugs at once",
        0.35,
        record_infusions((1, 2, "norepinephrine", 0.2), (1, 2, "dopamine", 5), (1, 2, "phenylephrine", 1)),
    ),
    (
        "one drug after another",
        0.2,
        record_infusions((1, 1.5, "norepinephrine", 0.2), (1.5, 2, "epinephrine", 0.1)),
    ),
    ("an unknown rate", None, record_infusions((1, 2, "norepinephrine", 10), rateuom="mL/hour")),
    ("a dose at the limit", 5, record_infusions((1, 2, "norepinephrine", 5))),
    ("a dose above the limit", None, record_infusions((1, 2, "norepinephrine", 5.1))),
    (
        "a dose above the limit per minute",
        None,
        record_infusions((1, 2, "norepinephrine", 2666), rateuom="mcg/min", patientweight=75),
    ),
    ("a dose labelled in mg", 0.01, record_infusions((1, 2, "epinephrine", 0.01), rateuom="mg/kg/min")),
    (
        "the end of a bag",
        None,
        record_infusions((0, 1, "norepinephrine", 0.05), (1, 1.25, "norepinephrine", 3)),
    ),
    (
        "a sustained high dose",
        3,
        record_infusions((0, 1, "norepinephrine", 0.05), (1, 2, "norepinephrine", 3)),
    ),
    ("an inotrope", 0, record_infusions((1, 2, "milrinone", 0.5))),
]:
    add_case(name, "organ_support_hourly", "norepinephrine_equivalent", expected, chart, 1)

for device, kind in {
    "None": "none", "Nasal cannula": "oxygen", "High flow neb": "oxygen",
    "High flow nasal cannula": "high_flow",
    "CPAP mask": "non_invasive", "Endotracheal tube": "invasive",
}.items():  # fmt: skip
    add_case(
        f"on {device}",
        "organ_support_hourly",
        "respiratory_support",
        kind,
        record_chart_events((1, DEVICE, device)),
        8,
    )
chart = combine_charts(record_chart_events((1, DEVICE, "Bipap mask")), lambda stay: stay.peep(6))
add_case("a mask's settings", "organ_support_hourly", "respiratory_support", "non_invasive", chart, 13)
add_case("settings expire", "organ_support_hourly", "respiratory_support", "none", chart, 14)

for name, expected, (start, end, drug), (drawn, lactate) in [
    ("shock", 41, (40, 42, "norepinephrine"), (41, 2.1)),
    ("a lactate of 2", False, (40, 42, "norepinephrine"), (41, 2)),
    ("an hour's infusion", 41, (40, 41, "phenylephrine"), (41, 3)),
    ("59 minutes", False, (40, 41 - MINUTE, "norepinephrine"), (41, 3)),
    ("dobutamine", False, (40, 42, "dobutamine"), (41, 3)),
    ("6 hours before", 40, (40, 42, "norepinephrine"), (34, 3)),
    ("longer before", None, (40, 42, "norepinephrine"), (34 - MINUTE, 3)),
    ("6 hours after", 48, (40, 42, "norepinephrine"), (48, 3)),
    ("longer after", None, (40, 42, "norepinephrine"), (48 + MINUTE, 3)),
    ("as the window opens", 30, (4, 6, "phenylephrine"), (6, 3)),
    ("before it opens", False, (4, 6 - MINUTE, "phenylephrine"), (6, 3)),
    ("as it closes", 102, (102, 104, "epinephrine"), (102, 3)),
    ("after it closes", False, (102 + MINUTE, 104, "epinephrine"), (102, 3)),
]:
    chart = record_sepsis(
        record_infusions((start, end, drug, 0.05)), record_labs((drawn, "lactate", lactate))
    )
    outcome = (True, MIDNIGHT + timedelta(hours=expected)) if expected else (expected, None)
    add_case(name, "septic_shock", "is_septic_shock, onset_at", outcome, chart, hours=120)
for dose_hour, expected in [(55, True), (57, False)]:
    chart = combine_charts(
        lambda stay, dose_hour=dose_hour: stay.culture(29).give(dose_hour),
        record_labs((1, "platelets", 300), (29.5, "platelets", 40), (31, "lactate", 5)),
        record_infusions((30, 32, "phenylephrine", 1)),
    )
    add_case(f"first antibiotic at hour {dose_hour}", "septic_shock", "is_septic_shock", expected, chart)
chart = combine_charts(record_infusions((40, 42, "norepinephrine", 0.3)), record_labs((41, "lactate", 5)))
add_case("shock with no sepsis", "septic_shock", "is_septic_shock", False, chart)


def record_fluid(start, end, ml, item=225158, **row):
    row = {"itemid": item, "amount": ml, "amountuom": "ml"} | row
    return lambda stay: stay.add("inputevents_mv", starttime=stay.at(start), endtime=stay.at(end), **row)


chart = combine_charts(
    record_fluid(-1, 7, 800), record_fluid(0, 0, 3000, item=226361),
    record_fluid(1, 2, 900, statusdescription="Rewritten"),
    record_fluid(1, 2, 50, amountuom="mg"), record_fluid(24, 25, 500),
    lambda stay: stay.urine(2, 150).urine(3, 50, item=226588).urine(4, 1000, 227488).urine(5, 1100, 227489),
)  # fmt: skip
FLUIDS = "fluid_first_3_hours_ml, fluid_first_24_hours_ml, fluid_balance_first_24_hours_ml"
add_case("fluids", "stay_summary", FLUIDS, (300, 700, 400), chart)
add_case("no fluids", "stay_summary", FLUIDS, (None, None, None), combine_charts())
chart = combine_charts(record_fluid(5, 6, 500), lambda stay: stay.urine(2, 150))
add_case("charting starts late", "stay_summary", FLUIDS, (None, 500, 350), chart)
add_case("before charting starts", "organ_support_hourly", "fluid_in_ml", None, chart, 4)
add_case("after charting starts", "organ_support_hourly", "fluid_in_ml, fluid_balance_ml", (0, 350), chart, 6)
for next_hour, expected in [(5, 3000), (6, None)]:
    chart = combine_charts(record_fluid(2, 2, 3000), record_fluid(next_hour, next_hour, 100))
    add_case(f"totals at hours 2 and {next_hour}", "stay_summary", FLUIDS, (expected, 3100, None), chart)
chart = combine_charts(*(record_fluid(hour, hour, 6000) for hour in range(7)))
add_case("intake above 40 L", "stay_summary", FLUIDS, (None, None, None), chart)
chart = combine_charts(
    record_fluid(0.5, 0.5, 2000, item=226361), record_fluid(2.5, 2.5, 3000, item=226364),
    record_fluid(1, 2, 400),
    record_fluid(1, 2, 100, item=220949), record_fluid(10, 10, 1500, item=226364),
    lambda stay: stay.urine(2.5, 700, item=226626).urine(4, 200),
)  # fmt: skip
add_case(
    "fluid by origin and kind",
    "stay_summary",
    f"fluid_before_icu_ml, crystalloid_first_3_hours_ml, crystalloid_first_24_hours_ml, {FLUIDS}",
    (5000, 400, 1900, 500, 2000, 1800),
    chart,
)
add_case(
    "urine during irrigation",
    "stay_summary",
    "first_day_urine_ml",
    None,
    lambda stay: stay.urine(2, 150).urine(4, 1000, 227488),
)

for values, expected in {(99, 20, 98): 98, (99, 20, 25, 98): 20, (99, 20): 20, (99, 50, 99): 50}.items():
    chart = record_chart_events(*((hour, SPO2, value) for hour, value in enumerate(values)))
    add_case(f"lowest of SpO2 {values}", "stay_summary", "first_day_spo2_min", expected, chart)
for values, expected in {
    (36, 29, 29.5, 36): 36, (36, 31, 30, 30, 31, 32, 33): 30, (28, 37): 37, (31, 35): 31, (36, 29): 29,
}.items():  # fmt: skip
    chart = record_chart_events(*((hour, TEMPERATURE, value) for hour, value in enumerate(values)))
    add_case(f"lowest of temperatures {values}", "stay_summary", "first_day_temperature_min", expected, chart)
for values, expected in {(234, 97): 97, (234, 220): 234}.items():
    chart = record_chart_events(*((hour, WEIGHT, value) for hour, value in enumerate(values)))
    add_case(f"weights {values}", "stay_summary", "weight_kg", expected, chart)

SCORES = "first_day_sofa, first_day_sofa2, first_day_qsofa, first_day_sirs"
add_case("scores with no input", "stay_summary", SCORES, (None, None, None, None), combine_charts())
add_case(
    "scores with one normal input",
    "stay_summary",
    SCORES,
    (0, 0, None, None),
    record_labs((1, "platelets", 300)),
)
add_case(
    "GCS while intubated",
    "stay_summary",
    "first_day_gcs_min, first_day_charted_gcs_min",
    (15, 3),
    lambda stay: stay.gcs(1, 1, INTUBATED, 1),
)

for name, expected, *cultures in [
    ("a later specimen", (True, False), (29.1, "URINE", True, "ESCHERICHIA COLI")),
    ("a later blood culture", (True, True), (53, "BLOOD CULTURE", True, "ESCHERICHIA COLI")),
    ("a specimen after the episode", (False, False), (53.1, "URINE", True, "ESCHERICHIA COLI")),
    ("a screen", (False, False), (30, "MRSA SCREEN", True, "STAPH AUREUS COAG +")),
    ("yeast in sputum", (False, False), (30, "SPUTUM", True, "YEAST")),
    ("yeast in blood", (True, True), (30, "BLOOD CULTURE", True, "CANDIDA ALBICANS")),
]:
    chart = record_sepsis(lambda stay, cultures=cultures: [stay.culture(*each) for each in cultures])
    add_case(
        f"growth in {name}", "stay_summary", "is_culture_positive, is_blood_culture_positive", expected, chart
    )

FIRST_ANTIBIOTIC = "hours_to_first_antibiotic, first_antibiotic_evidence"
add_case(
    "a dose on its order's date",
    "stay_summary",
    FIRST_ANTIBIOTIC,
    (5, "dose"),
    lambda stay: stay.prescribe(0).give(5),
)
add_case(
    "a dose long after its order's date",
    "stay_summary",
    FIRST_ANTIBIOTIC,
    (None, None),
    lambda stay: stay.prescribe(0).give(31),
)

chart = record_chart_events(
    (-6.5, PRESSURE, 30), (-6, PRESSURE, 60), (5, PRESSURE, 50), (5.5, PRESSURE, 80), (24, PRESSURE, 40)
)
add_case("the first day", "stay_summary", "first_day_mean_arterial_pressure_min", 50, chart)
chart = record_labs(
    (-7, "platelets", 10), (-6, "platelets", 90), (23.5, "bilirubin", 2), (24, "bilirubin", 20)
)
add_case("the first day's SOFA", "stay_summary", "first_day_sofa", 4, chart)


def record_death(day):
    return lambda stay: stay.hospital.rows["patients"][-1].update(dod=MIDNIGHT + timedelta(days=day))


DEATH = """
    is_dead_in_icu, is_dead_in_hospital, is_dead_by_day_28, is_dead_by_day_90, days_to_death,
    vasopressor_free_days
"""
two_days = record_infusions((23, 25, "norepinephrine", 0.1))
add_case("death in the ICU", "stay_summary", DEATH, (True, True, True, True, 1.5, 0), two_days, died=36)
add_case("death on the ward", "stay_summary", DEATH, (False, True, True, True, 4.5, 0), two_days, died=108)
for day, by_28, by_90 in [(28, True, True), (29, False, True), (90, False, True), (91, False, False)]:
    expected = (False, False, by_28, by_90, day, 0 if by_28 else 26)
    add_case(
        f"death on day {day}", "stay_summary", DEATH, expected, combine_charts(two_days, record_death(day))
    )
chart = combine_charts(two_days, record_death(5))
add_case(
    "death before a discharge alive", "stay_summary", DEATH, (False, False, None, None, None, None), chart
)
add_case("no death", "stay_summary", DEATH, (False, False, False, False, None, 26), two_days)


def record_diagnoses(*codes):
    return lambda stay: [stay.add("diagnoses_icd", seq_num=1, icd9_code=code) for code in codes]


CHARLSON = "charlson_without_age, charlson_index"
add_case(
    "only the severe form",
    "stay_summary",
    CHARLSON,
    (9, 11),
    record_diagnoses("1629", "1977", "5712", "5722", "486"),
)
add_case("no comorbidity", "stay_summary", CHARLSON, (0, 2), record_diagnoses("486"))
add_case("no diagnoses", "stay_summary", CHARLSON, (None, None), combine_charts())
for code, expected in {"V4511": (True, None), "5856": (True, None), "5849": (False, 3)}.items():
    chart = combine_charts(dialysis, record_diagnoses(code))
    add_case(f"dialysis with {code}", "stay_summary", "is_chronic_dialysis, kdigo_stage_max", expected, chart)


def admit_cases(hospital):
    for name, (*_, chart, details) in CASES.items():
        stay = hospital.admit(name, **details)
        # Without a diagnosis in most stays, the hospital would not cover diagnoses.
        if name != "no diagnoses":
            record_diagnoses("486")(stay)
        chart(stay)
