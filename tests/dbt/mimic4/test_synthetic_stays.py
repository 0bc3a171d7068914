"""Synthetic stays in the 3.x layout, for the rules that the demo's patients do not reach."""

from collections import defaultdict

import pytest

from sepsis_warehouse import warehouse
from sepsis_warehouse.common import resources
from sepsis_warehouse.ingest.dictionary import read_dictionary_file
from sepsis_warehouse.query import run_query
from tests.conftest import build_once
from tests.support.synthetic_mimic4 import Hospital, get_timestamp

pytestmark = pytest.mark.slow

HOSPITAL = Hospital()
admit = HOSPITAL.admit

admit("anchored", age=60, anchor_year=2147, unit="Medical/Surgical Intensive Care Unit (MICU/SICU)")
admit("masked", age=91, unit="Trauma SICU (TSICU)")
admit("no discharge time", hours=None)
coded = admit("coded")
for index, (code, version) in enumerate(
    [("N186", 10), ("I5023", 10), ("E1122", 10), ("E119", 10), ("V420", 10)]
):
    coded.add("diagnoses_icd", seq_num=index + 1, icd_code=code, icd_version=version)

admit("intubated").gcs(1, ("To Speech", 3), ("Confused", 4), ("Obeys Commands", 6)).gcs(
    3, ("None", 1), ("No Response-ETT", 1), ("No response", 1)
)
admit("comatose").gcs(3, ("None", 1), ("No Response", 1), ("No response", 1))
admit("bipap").chart(1, 226732, "Bipap mask ").gas(2, 90)
admit("hamilton").chart(1, 229314, "ASV").gas(2, 90)
admit("high flow").chart(0.5, 220339, 5).chart(1, 226732, "High flow nasal cannula").gas(2, 90)
admit("extubated").chart(0.5, 220339, 5).add(
    "procedureevents", starttime=get_timestamp(1), itemid=227194
).gas(2, 90)
admit("two gases at once").gas(2, 350).gas(2, 40, "VEN.", specimen=2)
admit("late lab").lab(2, 50912, 4.0, stored=5.5).lab(10, 50912, 4.1)
admit("late chart").chart(2, 220052, 50, stored=5.5).chart(8, 220052, 80, stored=7.5).urine(2, 60, stored=4)
admit("late infusion").infuse(2, 12, 0.2, stored=5.5)
admit("infusion stored after its end").infuse(2, 4, 0.2, stored=9)
admit("infusion stored a day late").infuse(2, 4, 0.2, stored=28)
admit("late first rate").infuse(2, 4.5, 0.05, stored=9).infuse(4.5, 5.25, 0.2, stored=4.5)
admit("prompt rates").infuse(2, 4.5, 0.05, stored=2).infuse(4.5, 5.25, 0.2, stored=4.5)
admit("impossible ratio").chart(1, 223835, 40).lab(2, 50821, 286).lab(30, 50821, 285).chart(29, 223835, 40)
admit("core temperatures").chart(1, 226329, 37.1).chart(2, 227632, 33.5).chart(3, 227634, 39)

CRRT, HEMODIALYSIS, INVASIVE, NON_INVASIVE = 225802, 225441, 225792, 225794
PEEP, EPAP, DEVICE, MODE = 220339, 227579, 226732, 229314
admit("continuous dialysis", hours=90).perform(2, 62, CRRT)
admit("dialysis session").perform(2, 4.5, HEMODIALYSIS)
admit("dialysis with no end").perform(2, None, HEMODIALYSIS)
admit("invasive procedure").perform(2, 30, INVASIVE).chart(3, PEEP, 5)
admit("extubated before the end").perform(2, 30, INVASIVE).perform(10, 10.02, 227194)
admit("non-invasive procedure").chart(1.5, PEEP, 5).perform(2, 20, NON_INVASIVE).chart(
    5, DEVICE, "None"
).chart(10, PEEP, 5)
admit("tube during a non-invasive procedure").perform(2, 20, NON_INVASIVE).chart(
    5, DEVICE, "Endotracheal tube"
).chart(10, PEEP, 5)
admit("tube until a non-invasive procedure").chart(1, DEVICE, "Endotracheal tube").chart(4, PEEP, 5).perform(
    5, 20, NON_INVASIVE
)
admit("non-invasive setting").chart(2, EPAP, 5)
admit("non-invasive mode on a ventilator").chart(2, MODE, "NIV").chart(2, DEVICE, "Ventilator")
admit("non-invasive mode with a tube").chart(2, MODE, "NIV").chart(2, DEVICE, "Endotracheal tube")

admit("veno-arterial").chart(1, 229268, "VA").chart(2, 229270, 4)
admit("veno-venous").chart(1, 229840, "VV").chart(2, 229842, 4)
admit("converted to veno-venous").chart(0, 229268, "VA").chart(1, 229268, "VV").chart(2, 229845, 3000)
admit("configuration alone").chart(1, 229268, "VA")
for item in (229823, 229829, 229303, 229304, 228198):
    admit(f"assist device {item}").chart(2, item, 4)

admit("limit").lab(2, 51265, None, comments='<5*.  VERIFIED BY "SMEAR",\nREPORTED.')

admit("prescribed").culture(9).prescribe(5)
admit("given late").culture(9).prescribe(5).give(6, event="Not Given").give(7, event="Delayed Administered")
admit("emergency dose").culture(9).give(-3, "CefTRIAXone", "Started", hadm_id=None, pharmacy_id=None)
admit("long wait").culture(-30).give(-29, hadm_id=None, pharmacy_id=None)
admit("earlier visit").culture(-300).give(-299, hadm_id=None, pharmacy_id=None)
admit("not started").culture(9).give(5, event="Not Started")
admit("eye drops").culture(9).prescribe(5, "moxifloxacin", "BOTH EYES").give(6, "moxifloxacin")
admit("ointment").culture(9).give(6, "Neomycin-Polymyxin-Bacitracin", pharmacy_id=None)
admit("screened").culture(9, "SWAB", test_name="R/O VANCOMYCIN RESISTANT ENTEROCOCCUS").prescribe(5)
admit("wound swab").culture(9, "SWAB", test_name="WOUND CULTURE").prescribe(5)
admit("karyotype").culture(9, "TISSUE", test_name="CHROMOSOME ANALYSIS-TISSUE").prescribe(5)
admit("blood by its test").culture(9, "BLOOD", test_name="Blood Culture, Routine").prescribe(5)
admit("unknown test").culture(9, "URINE", test_name="Dowsing").prescribe(5)
admit("delayed, not started").culture(9).give(5, event="Delayed Not Started")
admit("unknown event").culture(9).give(5, event="Nearly Administered")
admit("drops, no route").culture(9).give(5, "Tobramycin-Dexamethasone").give(6, "ofloxacin")
admit("intravitreal").culture(9).prescribe(5, "Vancomycin", "IVT").give(6, "Vancomycin")
admit("withdrawn").culture(9).prescribe(12, "Vancomycin", hours=-5)
admit("withdrawn, but given").culture(9).prescribe(12, "Vancomycin", hours=-5).give(6, "Vancomycin")
admit("enteral").culture(9).prescribe(5, "Linezolid", "ENTERAL TUBE ONLY \N{EN DASH} NOT ORAL")

admit("duplicate lab items", sex="Male").lab(1, 52546, 4).lab(1, 51704, 40).lab(1, 53089, 2).urine(1, 50)
admit("died", died=10.5)
admit("no vitals", has_vitals=False)
admit("no medications", has_medications=False).give(-300, hadm_id=None)
admit("eMAR only", has_medications=False).give(3, "Senna", "Not Given")

# Onset is at hour 21 in each. Only vancomycin pairs with the culture.
covered, late, ordered = (
    admit(name, hours=90).lab(20, 51265, 90).culture(40).give(60, "Vancomycin", pharmacy_id=None)
    for name in ("covered", "late", "ordered")
)
covered.give(2, "Cefepime").give(26, "Cefepime")
late.give(23, "Tobradex")
ordered.prescribe(2, "Cefepime")


@pytest.fixture(scope="module")
def db(tmp_path_factory, shared_dir):
    directory = HOSPITAL.write(tmp_path_factory.mktemp("mimiciv") / "3.1")
    return build_once(shared_dir / "synthetic-mimic4.duckdb", mimic=directory)


@pytest.fixture(scope="module")
def select_rows(db):
    with warehouse.connect(db) as connection:
        yield lambda name, columns, table, where="true": connection.execute(
            f"select {columns} from mimic.{table} where stay_id = ? and {where} order by all",
            [HOSPITAL.ids[name]],
        ).fetchall()


def test_age_counts_from_the_anchor_year_and_is_masked_above_89(select_rows):
    assert select_rows("anchored", "age_years, is_age_masked", "stays") == [(63, False)]
    assert select_rows("masked", "age_years, is_age_masked", "stays") == [(91.4, True)]


@pytest.mark.parametrize(
    ("name", "expected_flags"), [("anchored", (1, 0)), ("masked", (0, 1)), ("coded", (0, 0))]
)
def test_care_unit_sets_medical_and_surgical_flags(select_rows, name, expected_flags):
    assert select_rows(name, "is_medical_icu, is_surgical_icu", "observations_hourly", "hour = 0") == [
        expected_flags
    ]


def test_stay_without_discharge_time_ends_at_hospital_discharge(select_rows):
    assert select_rows("no discharge time", "icu_out_at", "stays") == [(get_timestamp(100),)]


def test_elixhauser_reads_secondary_icd10_codes(select_rows):
    # N186 is the primary diagnosis, and V420 is a kidney transplant only in ICD-9.
    groups = ["congestive_heart_failure", "diabetes_complicated", "diabetes_uncomplicated", "renal_failure"]
    columns = ", ".join(f"has_{group}" for group in groups)
    assert select_rows("coded", f"{columns}, elixhauser_score", "stays") == [(True, True, False, False, 7)]


def test_gcs_is_carried_forward_during_intubation(select_rows):
    assert select_rows("intubated", "gcs, cns", "sofa_hourly", "hour = 4") == [(13, 1)]
    assert select_rows("comatose", "gcs, cns", "sofa_hourly", "hour = 4") == [(3, 4)]


@pytest.mark.parametrize(
    ("name", "points"),
    [("bipap", 4), ("hamilton", 4), ("high flow", 2), ("extubated", 2), ("two gases at once", 1)],
)
def test_respiration_follows_the_device_and_the_specimen(select_rows, name, points):
    assert select_rows(name, "respiration", "sofa_hourly", "hour = 2") == [(points,)]


def test_labels_date_a_lab_at_its_draw_and_features_when_it_is_stored(select_rows):
    assert select_rows("late lab", "min(hour)", "sofa_hourly", "renal = 3") == [(2,)]
    assert select_rows("late lab", "hour", "observations_hourly", "creatinine is not null") == [(5,), (11,)]


def test_labels_date_a_charted_value_at_its_measurement_and_features_when_it_is_stored(select_rows):
    assert select_rows("late chart", "min(hour)", "sofa_hourly", "cardiovascular = 1") == [(2,)]
    assert select_rows("late chart", "min(hour)", "observations_hourly", "sofa_as_known = 1") == [(5,)]
    assert select_rows("late chart", "hour", "observations_hourly", "mean_arterial_pressure > 0") == [
        (5,),
        (8,),
    ]
    assert select_rows("late chart", "hour", "observations_hourly", "urine_output > 0") == [(4,)]


@pytest.mark.parametrize(
    ("name", "label_hour", "feature_hour"),
    [
        ("late infusion", 3, 5),
        ("infusion stored after its end", 3, 9),
        ("infusion stored a day late", 3, None),
        # Until its first rate is stored, this infusion has run for less than an hour.
        ("late first rate", 4, 9),
        ("prompt rates", 4, 4),
    ],
)
def test_features_see_infusion_from_its_storage(select_rows, name, label_hour, feature_hour):
    assert select_rows(name, "min(hour)", "sofa_hourly", "cardiovascular = 4") == [(label_hour,)]
    assert select_rows(name, "min(hour)", "observations_hourly", "sofa_as_known = 4") == [(feature_hour,)]


def test_pao2_above_inspired_oxygen_pressure_has_no_ratio(select_rows):
    rows = select_rows("impossible ratio", "hour, pao2_fio2_ratio", "sofa_hourly", "hour in (2, 30)")
    assert rows == [(2, None), (30, 712.5)]


def test_core_temperatures_are_temperatures(select_rows):
    rows = select_rows("core temperatures", "hour, temperature", "observations_hourly", "temperature > 0")
    assert rows == [(1, 37.1), (2, 33.5), (3, 39)]


@pytest.mark.parametrize(
    ("name", "last_hour"), [("continuous dialysis", 61), ("dialysis session", 4), ("dialysis with no end", 5)]
)
def test_dialysis_lasts_until_its_recorded_end(select_rows, name, last_hour):
    rows = select_rows(name, "hour", "organ_support_hourly", "is_on_renal_replacement")
    assert rows == [(hour,) for hour in range(2, last_hour + 1)]


@pytest.mark.parametrize(
    ("name", "non_invasive_hours", "invasive_hours"),
    [
        ("invasive procedure", [], range(2, 30)),
        ("extubated before the end", [], range(2, 10)),
        ("non-invasive procedure", [*range(1, 5), *range(10, 20)], []),
        ("tube during a non-invasive procedure", range(2, 5), range(5, 20)),
        ("tube until a non-invasive procedure", range(5, 20), range(1, 5)),
        ("non-invasive setting", range(2, 10), []),
        ("non-invasive mode on a ventilator", range(2, 10), []),
        ("non-invasive mode with a tube", [], range(2, 10)),
    ],
)
def test_ventilation_named_non_invasive_is_invasive_only_with_tube(
    select_rows, name, non_invasive_hours, invasive_hours
):
    for level, expected in [("non_invasive", non_invasive_hours), ("invasive", invasive_hours)]:
        rows = select_rows(name, "hour", "organ_support_hourly", f"respiratory_support = '{level}'")
        assert rows == [(hour,) for hour in expected], level


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("veno-arterial", (4, 4)),
        ("veno-venous", (4, 0)),
        ("converted to veno-venous", (4, 0)),
        ("configuration alone", (0, 0)),
        *((name, (0, 4)) for name in HOSPITAL.ids if name.startswith("assist device")),
    ],
)
def test_sofa2_scores_mechanical_support(select_rows, name, expected):
    assert select_rows(name, "respiration, cardiovascular", "sofa2_hourly", "hour = 3") == [expected]


def test_every_ecmo_flow_of_mimic3_is_read():
    items = read_dictionary_file(resources.DICTIONARY_DIR / "items.csv").to_pylist()
    actual = {
        int(row["item_id"])
        for row in items
        if (row["release"], row["variable"]) == ("mimic3", "ecmo_setting")
    }
    assert actual >= {2957, 3265, 5798, 5931, 5937, 6758, 6931, 7015, 7449, 224660}


def test_lab_limit_in_comments_is_read_as_result(select_rows):
    assert select_rows("limit", "platelets, coagulation", "sofa_hourly", "hour = 2") == [(5, 4)]


@pytest.mark.parametrize(
    ("name", "hour"),
    [
        ("prescribed", 5),
        ("given late", 7),
        ("emergency dose", -3),
        ("wound swab", 5),
        ("not started", None),
        ("eye drops", None),
        ("ointment", None),
        ("screened", None),
        ("karyotype", None),
        ("blood by its test", 5),
        ("unknown test", 5),
        ("delayed, not started", None),
        ("unknown event", None),
        ("drops, no route", None),
        ("intravitreal", None),
        ("withdrawn", None),
        ("withdrawn, but given", 6),
        ("enteral", 5),
    ],
)
def test_suspicion_starts_at_first_systemic_antibiotic(select_rows, name, hour):
    expected = [] if hour is None else [(get_timestamp(hour), "minute")]
    assert select_rows(name, "suspected_at, time_precision", "suspected_infection") == expected


def test_early_suspicion_includes_the_emergency_visit_that_led_to_admission(select_rows):
    assert select_rows("long wait", "has_early_suspicion", "cohort") == [(True,)]
    assert select_rows("earlier visit", "has_early_suspicion", "cohort") == [(False,)]


def test_duplicate_lab_item_is_read(select_rows):
    assert select_rows("duplicate lab items", "renal, coagulation, liver", "sofa_hourly", "hour = 1") == [
        (3, 3, 2)
    ]


def test_sex_is_read_from_full_word(select_rows):
    assert select_rows("duplicate lab items", "is_male", "stays") == [(True,)]


def test_hours_end_at_death(select_rows):
    assert select_rows("died", "max(hour)", "sofa_hourly") == [(10,)]


@pytest.mark.parametrize(
    ("name", "label"), [("no vitals", None), ("no medications", None), ("eMAR only", False)]
)
def test_only_evaluable_stay_is_a_control(select_rows, name, label):
    assert select_rows(name, "is_sepsis", "sepsis3") == [(label,)]
    assert select_rows(name, "is_included", "cohort") == [(label is not None,)]


def test_data_quality_names_unknown_values(db):
    unknown = run_query(db, "from mimic.data_quality where action = 'unknown' order by variable")
    assert unknown.variable.tolist() == ["administration_event", "microbiology_test"]
    assert [reason.split('"')[1] for reason in unknown.reason] == ["Nearly Administered", "Dowsing"]


def test_antibiotic_timing_times_the_first_systemic_dose_whatever_its_drug(db):
    bands = run_query(db, "antibiotic_timing").set_index("antibiotic")
    assert bands.stays.to_dict() == {"before onset": 1, "over 6 h": 1, "not timed: prescription only": 1}
    assert bands.median_delay_hours.dropna().tolist() == [-19, 39]


def test_metavision_item_has_same_mapping_in_both_releases():
    items = defaultdict(set)
    for row in read_dictionary_file(resources.DICTIONARY_DIR / "items.csv").to_pylist():
        if row["release"].startswith("mimic") and int(row["item_id"]) > 220_000:
            items[row["release"]].add((row["item_id"], row["variable"], row["unit"]))
    assert items["mimic3"] <= items["mimic4"]
