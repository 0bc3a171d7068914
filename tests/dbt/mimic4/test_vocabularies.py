"""The dictionary classifies every value of the full release, and maps every duplicate of a mapped item."""

import csv
import re

import pytest

from sepsis_warehouse import warehouse
from sepsis_warehouse.common import resources
from tests.conftest import build_once
from tests.support.synthetic_mimic4 import Hospital

pytestmark = pytest.mark.slow

# It names the machine, which is also charted while on standby.
VENTILATOR_TYPE = "223848"


def read_csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_dictionary_rows(name):
    return read_csv_rows(resources.DICTIONARY_DIR / f"{name}.csv")


def normalize_text(text):
    return re.sub("[^a-z0-9]", "", text.lower())


@pytest.fixture(scope="module")
def fetch_rows(reference_dir, tmp_path_factory, shared_dir):
    """Queries a warehouse whose one stay has every value, in two spellings."""

    def iterate_spellings(name):
        for row in read_csv_rows(reference_dir / "mimic4" / "vocabularies" / f"{name}.csv"):
            yield row
            yield row | {"value": f"{row['value'].swapcase().replace(' ', '  ').replace(',', ' ')}."}

    hospital = Hospital()
    stay = hospital.admit("everything").lab(1, 50912, 1).urine(1, 50)
    for name, add in {
        "drug_names": lambda value: stay.prescribe(1, value, pharmacy_id=None),
        "routes": lambda value: stay.prescribe(1, route=value, pharmacy_id=None),
        "emar_events": lambda value: stay.give(1, event=value),
        "specimens": lambda value: stay.culture(1, value),
        "microbiology_tests": lambda value: stay.culture(1, test_name=value),
        "organisms": lambda value: stay.culture(1, org_name=value),
    }.items():
        for row in iterate_spellings(name):
            add(row["value"])
    for row in [*iterate_spellings("oxygen_devices"), *iterate_spellings("ventilator_modes")]:
        stay.chart(1, row["itemid"], row["value"])
    # An unlisted name is classified by its words alone.
    for row in read_dictionary_rows("drug_names"):
        stay.prescribe(1, f"{row['drug']} unlisted", pharmacy_id=None)
    directory = hospital.write(tmp_path_factory.mktemp("vocabularies"))
    with warehouse.connect(build_once(shared_dir / "vocabularies.duckdb", mimic=directory)) as connection:
        yield lambda query: connection.sql(query).fetchall()


def test_no_value_is_left_undecided(fetch_rows):
    assert (
        fetch_rows("from mimic.data_quality where action = 'unknown' and reason not like '% unlisted\"%'")
        == []
    )
    assert fetch_rows("select count(*) > 700 from clinical.int_drug_names where not is_unknown") == [(True,)]


def test_every_item_of_the_vocabularies_is_read_but_the_ventilator_type(reference_dir):
    directory = reference_dir / "mimic4" / "vocabularies"
    listed = {
        row["itemid"]
        for name in ("oxygen_devices", "ventilator_modes")
        for row in read_csv_rows(directory / f"{name}.csv")
    }
    assert listed - {row["item_id"] for row in read_dictionary_rows("items")} == {VENTILATOR_TYPE}


def test_word_rules_accept_few_names_that_drug_list_rejects(fetch_rows):
    counted = fetch_rows("""
        select listed.drug from dictionary.drug_names as listed
        inner join clinical.int_drug_names as by_words on listed.drug || ' unlisted' = by_words.drug
        where by_words.kind = 'systemic' and listed.kind not in ('systemic', 'needs_route')
    """)
    assert {drug for (drug,) in counted} == {
        "clindamycin 1% solution",
        "doxycycline hyclate 20mg",
        "doxycycline hyclate w/ lidocaine 1%",
        "erythromycin with ethanol",
        "polymyxin b sul-trimethoprim",
        "polymyxin b sulf-trimethoprim",
        "tobramycin in 0.225 % nacl",
    }


@pytest.mark.parametrize("db", ["mimic3_warehouse", "mimic4_warehouse"])
def test_demo_has_no_unknown_value(request, db):
    with warehouse.connect(request.getfixturevalue(db)) as connection:
        assert connection.sql("from mimic.data_quality where action = 'unknown'").fetchall() == []


def test_every_specimen_of_the_full_mimic3_is_decided(real_data):
    items = read_csv_rows(real_data / "mimic3-demo" / "D_ITEMS.csv")
    listed = {normalize_text(row["label"]) for row in items if row["category"] == "SPECIMEN"} - {""}
    assert len(listed) > 80
    assert listed <= {normalize_text(row["specimen"]) for row in read_dictionary_rows("specimens")}


@pytest.mark.parametrize(
    ("release", "items", "labs"),
    [
        ("mimic3", "mimic3-demo/D_ITEMS.csv", "mimic3-demo/D_LABITEMS.csv"),
        ("mimic4", "mimic4-demo/icu/d_items.csv", "mimic4-demo/hosp/d_labitems.csv"),
    ],
)
def test_item_with_label_of_mapped_item_is_mapped(real_data, release, items, labs):
    mapped_items = [row for row in read_dictionary_rows("items") if row["release"] == release]
    labels = {(row["source_table"], normalize_text(row["label"])) for row in mapped_items}
    blood = [
        row | {"linksto": "labevents"}
        for row in read_csv_rows(real_data / labs)
        if row["fluid"].lower() == "blood"
    ]
    duplicate_items = {
        row["itemid"]
        for row in read_csv_rows(real_data / items) + blood
        if (row["linksto"], normalize_text(row["label"])) in labels
    }
    assert len(duplicate_items) > 100
    assert duplicate_items - {row["item_id"] for row in mapped_items} == set()


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("administration_events", ["event_name"]),
        ("charted_texts", ["variable", "text"]),
        ("drug_names", ["drug"]),
        ("items", ["release", "item_id"]),
        ("microbiology_tests", ["test_name"]),
        ("organisms", ["name_start"]),
        ("routes", ["route"]),
        ("specimens", ["specimen"]),
    ],
)
def test_dictionary_has_unique_keys_and_complete_rows(name, key):
    rows = read_dictionary_rows(name)
    # An item's id is matched exactly.
    normalize_key = str if name == "items" else normalize_text
    assert len({tuple(normalize_key(row[column]) for column in key) for row in rows}) == len(rows)
    assert all(
        value for row in rows for column, value in row.items() if column not in ("note", "unit", "antibiotic")
    )
