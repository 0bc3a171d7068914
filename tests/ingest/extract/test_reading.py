"""What an extract's reader makes of its files, before any model runs."""

from datetime import datetime

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sepsis_warehouse.codes.drafting import draft_codes
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.warehouse.loading import load_raw_tables

STAYS = "stay_id,patient_id,icu_in_at,icu_out_at,age_years,sex\n"
EVENTS = "patient_id,measured_at,code,value,unit\n"
FILES = {
    "stays": STAYS + "a,007,2024-03-30 22:00,2024-04-02 10:00,70,F\n",
    "events": EVENTS + "007,2024-03-30 23:00,KREA,88,\n007,2024-03-30 23:00,HF,80,\n",
    "medications": "patient_id,started_at,drug,route\n007,2024-03-30 23:00,Vancomicina,endovenosa\n",
    "codes": "code,variable,unit\nKREA,creatinine,umol/L\nHF,heart_rate,\n",
}


@pytest.fixture
def write_extract(tmp_path):
    def write_extract(**changes):
        for name, text in (FILES | changes).items():
            if text:
                (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        return tmp_path

    return write_extract


@pytest.fixture
def query_extract(write_extract):
    def query_extract(query="select 1", **changes):
        with duckdb.connect() as connection:
            load_raw_tables(connection, site=write_extract(**changes))
            return connection.sql(query).fetchall()

    return query_extract


def create_events(*rows):
    return EVENTS + "".join(f"007,2024-03-30 23:00,{row}\n" for row in rows)


def test_load_keeps_ids_as_text_and_prefers_event_unit(query_extract):
    query = "select patient_id, variable, known_unit, number from raw_site.events"
    assert query_extract(
        query, events=create_events("KREA,88,", "KREA,<0.3,mg/dl", "KREA,hämolytisch,", "XYZ,3,")
    ) == [
        ("007", "creatinine", "µmol/L", 88),
        ("007", "creatinine", "mg/dL", 0.3),
        ("007", "creatinine", "µmol/L", None),
        ("007", None, None, None),
    ]


def test_load_converts_offsets_to_utc(query_extract):
    [(admitted, measured)] = query_extract(
        "select icu_in_at, measured_at from raw_site.stays, raw_site.events",
        stays=STAYS + "a,007,2024-03-31T01:30:00+01:00,2024-04-02T10:00:00Z,70,F\n",
        events=EVENTS + "007,2024-03-31 03:30+0200,HF,80,\n",
        medications="patient_id,started_at,drug,route\n007,2024-03-31 04:00 +02,Heparin,SC\n",
    )
    assert (admitted, measured) == (datetime(2024, 3, 31, 0, 30), datetime(2024, 3, 31, 1, 30))


def test_load_renames_drugs_and_routes(query_extract):
    codes = "code,variable,kind\nHF,heart_rate,\nVancomicina,vancomycin,drug\nendovenosa,IV,route\n"
    assert query_extract("select drug, route from raw_site.medications", codes=codes) == [
        ("vancomycin", "IV")
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"codes": "code,variable,unit\nKREA,creatinine,mg/dL\n"}, "'KREA' has values around 88.*µmol/L"),
        ({"codes": "code,variable\nKREA,creatinine\n"}, "implausible for creatinine in mg/dL"),
        (
            {"events": create_events("KREA,88,furlongs")},
            r"events\.csv gives the code 'KREA' the unit 'furlongs'",
        ),
        ({"codes": "code,variable\nKREA,kreatinine\n"}, "Did you mean creatinine"),
        ({"codes": FILES["codes"] + "HF,spo2,\n"}, "maps the code 'HF' to both heart_rate and spo2"),
        ({"codes": "code,variable,suggested_variable\nHF,,heart_rate\n"}, "maps no code"),
        ({"codes": None}, "sepsis codes"),
        ({"events": EVENTS + "007,2024-03-30 23:00+01:00,HF,80,\n"}, "The times mix zones"),
        ({"events": EVENTS + "007,2024-03-31,HF,80,\n"}, "dates without a time of day"),
        ({"events": EVENTS + "8,2024-03-30 23:00,HF,80,\n"}, "no patient_id that is in stays"),
        (
            {"stays": FILES["stays"] + "b,007,2024-04-01 08:00,2024-04-05 10:00,70,F\n"},
            r"stays\.csv has overlapping stays: a and b",
        ),
        (
            {"stays": STAYS + "a,007,2024-03-30 22:00,,70,H\nb,8,2024-03-30 22:00,,70,M\n"},
            "the sexes H and M",
        ),
        ({"stays": STAYS + "a,1.2E+11,2024-03-30 22:00,,70,F\n"}, "has been rounded"),
        ({"events": EVENTS + "007,02/04/2024 10:00,HF,80,\n"}, "line 2: measured_at .* day or the month"),
        ({"events_2": FILES["events"]}, r"Most rows of .*events_2\.csv are also in .*events\.csv"),
        (
            {
                "medications": "patient_id,started_at,drug,route,rate,dose_rate\n"
                "007,,a,IV,1,1\n007,,a,IV,5,0.1\n"
            },
            "line 3: rate and dose_rate both look like rate",
        ),
    ],
)
def test_load_rejects_invalid_extract(query_extract, changes, message):
    with pytest.raises(SepsisError, match=message):
        query_extract(**changes)


def test_load_splits_values_into_number_and_suffix(query_extract):
    values = ["3T", '"3,9 H"', "70/40", "hämolytisch", '"> 1.250"', '"0,5"', "-2", *["80"] * 9]
    rows = create_events(*(f"HF,{value}," for value in values), "HF,7,L/min", "HF,pending,?")
    values_read = query_extract("select number, value_suffix from raw_site.events", events=rows)
    assert values_read[:7] == [
        (3, "T"),
        (3.9, "H"),
        (70, "/40"),
        (None, None),
        (1250, None),
        (0.5, None),
        (-2, None),
    ]
    assert values_read[-2:] == [(7, "[L/min]"), (None, None)]


def test_offset_check_exempts_dates_and_placeholders(query_extract):
    ends = [
        "2024-03-31 04:00-03:30",
        "2024-03-31",
        "9999-12-31 23:59",
        "0001-01-01 00:00+01",
        "0000-00-00",
        "infinity",
    ]
    assert query_extract(
        "select ended_at, ended_at_is_timed, ended_at_offset_minutes from raw_site.medications",
        stays=STAYS + "a,007,2024-03-31T01:30Z,9999-12-31,70,F\n",
        events=EVENTS + "007,2024-03-31 03:30+0200,HF,80,\n",
        medications="patient_id,started_at,drug,route,ended_at\n"
        + "".join(f"007,,a,IV,{end}\n" for end in ends),
    ) == [
        (datetime(2024, 3, 31, 7, 30), True, -210),
        (datetime(2024, 3, 31), False, None),
        (datetime(9999, 12, 31, 23, 59), True, None),
        (datetime(1, 1, 1), True, 60),
        (None, None, None),
        (None, None, None),
    ]


def test_load_infers_day_order_and_decimal_mark_from_other_tables(query_extract):
    assert query_extract(
        "select started_at, rate, measured_at from raw_site.medications, raw_site.events",
        stays=STAYS + 'a,007,30/03/2024 22:00,,"70,5",F\n',
        events=EVENTS + "007,04/01/2024 10:00,HF,80,\n007,03/31/2024 10:00,HF,80,\n",
        medications='patient_id,started_at,drug,route,rate\n007,2024-04-01 10:00,a,IV,"1,250"\n',
    )[0] == (datetime(2024, 4, 1, 10), 1.25, datetime(2024, 4, 1, 10))
    assert query_extract(
        "select taken_at from raw_site.cultures",
        stays=STAYS + "a,007,30/03/2024 22:00,,70,F\n",
        cultures="patient_id,taken_at,specimen\n007,01/04/2024 10:00,blood\n",
    ) == [(datetime(2024, 4, 1, 10),)]


def test_load_reads_words_aliases_and_parts(query_extract, capsys):
    [row] = query_extract(
        """select (select (sex, died_at) from raw_site.stays), (select list(code) from raw_site.events),
        (select list((drug, rate, rate_text, rate_unit)) from raw_site.medications),
        (select list(is_positive) from raw_site.cultures)""",
        stays=STAYS.replace("sex", "sex,Date of death,bed")
        + "a,007,2024-03-30 22:00,,70,W,02APR2024:10:00:00,3\n",
        events=create_events("HF,80,", "NA,140,"),
        medications="patient_id,started_at,drug,route,rate,dose_rate,rate_units\n"
        "007,,NA,IV,,0.3,mg/h\n007,,NULL,IV,0-50,,\n",
        cultures="patient_id,taken_at,specimen,is_positive\n007,,blood,pending\n",
        cultures_2024_03="specimen;patient_id;taken_at;is_positive\nurine;007;;No growth\n",
        diagnoses="patient_id,icd\n",
    )
    medications = [("NA", 0.3, "0.3", "mg/h"), (None, None, "0-50", None)]
    assert row == (("F", datetime(2024, 4, 2, 10)), ["HF", "NA"], medications, [None, 0])
    assert "not read: 'diagnoses.csv', 'stays.bed'." in capsys.readouterr().err


def test_load_reads_hive_partitions_and_float_ids(query_extract, tmp_path):
    rows = {"patient_id": [120000000001.0], "measured_at": [datetime(2024, 3, 31)], "value": [80.125]}
    pq.write_to_dataset(pa.table(rows | {"code": ["H/F"]}), tmp_path / "events.parquet", ["code"])
    assert query_extract(
        "select patient_id, code, number from raw_site.events",
        stays=STAYS + 'a,120000000001,2024-03-30 22:00,,"70,5",F\n',
        events=None,
        medications="patient_id,started_at,drug,route\n120000000001,,a,IV\n",
        codes="code,variable\nH/F,heart_rate\n",
    ) == [("120000000001", "H/F", 80.125)]


def test_unit_check_rejects_whole_code_and_accepts_outliers(query_extract):
    typical = {"creatinine": 1.0, "bilirubin": 0.8, "bun": 19, "weight": 78, "pao2": 90}
    factors = {"creatinine": 10, "bilirubin": 10, "bun": 2.14, "weight": 2.2, "pao2": 0.133}

    def load_mislabelled(mislabelled_count):
        rows = (
            f"{patient},2024-03-30 23:00,{name},{value * (0.75 + patient % 10 / 15) * factor:.2f},\n"
            for name, value in typical.items()
            for patient in range(100)
            for factor in [factors[name] if patient < mislabelled_count else 1]
        )
        codes = "code,variable\n" + "".join(f"{name},{name}\n" for name in typical)
        return query_extract(
            "select count(*) from raw_site.events", events=EVENTS + "".join(rows), codes=codes
        )

    assert load_mislabelled(4) == [(500,)]
    with pytest.raises(SepsisError) as error:
        load_mislabelled(100)
    questions = {
        line.split("'")[1]: line.partition("Is it in ")[2] for line in str(error.value).splitlines()[:-1]
    }
    for name, unit in zip(typical, ["mg/L", "mg/L", "mg/dL urea", "lb", "kPa"], strict=True):
        assert unit in questions[name]


def test_unit_check_accepts_unusual_cohort_with_confirmed_unit(query_extract):
    def load_cohort(value, confirmation):
        rows = "".join(f"{patient},2024-03-30 23:00,BUN,{value},mg/dL\n" for patient in range(50))
        codes = f"code,variable,is_unit_confirmed\nBUN,bun,{confirmation}\n"
        query = "select distinct number, known_unit from raw_site.events"
        return query_extract(query, events=EVENTS + rows, codes=codes)

    with pytest.raises(SepsisError, match=r"mg/dL urea.* write yes in its column is_unit_confirmed"):
        load_cohort(45, "")
    assert load_cohort(45, "Yes") == [(45, "mg/dL")]
    with pytest.raises(SepsisError, match="values around 4500"):
        load_cohort(4500, "yes")


def test_draft_codes_summarizes_codes_without_mapping_them(write_extract):
    directory = write_extract(
        codes=None,
        events=create_events("Kreatinin i.S.,80,µmol/l", "Kreatinin i.S.,90,µmol/l", "RR,140,mmHg"),
    )
    draft_codes(directory)
    rows = pd.read_csv(directory / "codes.csv").set_index("code")
    assert rows.loc["Kreatinin i.S.", ["count", "median", "suggested_variable"]].tolist() == [
        2,
        85,
        "creatinine",
    ]
    # RR is also short for respiratory rate, which this unit rules out.
    assert pd.isna(rows.loc["RR", "suggested_variable"])
    assert rows.loc["Vancomicina", ["kind", "suggested_variable"]].tolist() == ["drug", "vancomycin"]
    assert rows["variable"].isna().all()


def test_load_reads_redrafted_codes_with_escaped_formula(write_extract, query_extract):
    directory = write_extract(
        events=create_events("KREA,88,", "=HF(),80,"), codes=FILES["codes"] + "'=HF(),heart_rate,\n"
    )
    draft_codes(directory)
    drafted = (directory / "codes.csv").read_text(encoding="utf-8")
    assert "'=HF()" in drafted
    query = "select code, variable, known_unit from raw_site.events"
    assert query_extract(query, events=None, codes=None) == [
        ("KREA", "creatinine", "µmol/L"),
        ("=HF()", "heart_rate", "beats/min"),
    ]
