"""Classification of the drug names of an extract."""

import csv
from pathlib import Path

import pytest

from sepsis_warehouse.codes.drug_names import classify_drug_names
from sepsis_warehouse.ingest.dictionary import read_dictionary, read_dictionary_overrides
from sepsis_warehouse.warehouse import connect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def dictionary():
    return read_dictionary()


def get_results(names, dictionary, source="site"):
    """The generic name of each antibacterial or vasopressor, and the category of any other name."""
    rows = classify_drug_names(names, dictionary, source)
    is_named = rows["category"].isin(["antibacterial", "vasopressor"])
    return rows["generic_name"].where(is_named, rows["category"]).to_dict()


def test_spellings_brands_and_codes_give_the_expected_result(dictionary):
    with Path(__file__).with_name("drug_name_cases.csv").open(encoding="utf-8", newline="") as file:
        expected = {row["name"]: row["expected"] for row in csv.DictReader(file)}
    assert get_results(expected, dictionary) == expected


def test_no_entry_is_shadowed_by_another(dictionary):
    antibacterials = {
        row["name"]: row["antibiotic"]
        for row in dictionary["antibiotics"].to_pylist()
        if row["antibiotic"] and row["kind"] in ("systemic", "secondary")
    }
    # The suffix keeps each name out of drug_names.csv, so that its words decide.
    results = get_results([f"{name} 1 g" for name in antibacterials], dictionary)
    assert {name: results[f"{name} 1 g"] for name in antibacterials} == antibacterials
    others = [row["name"] for row in dictionary["other_drugs"].to_pylist() if row["kind"] == "drug"]
    categories = classify_drug_names(others, dictionary)["category"]
    assert categories[categories.isin(["antibacterial", "non_systemic"])].to_dict() == {}


def test_a_checked_vocabulary_leaves_only_antibacterial_stems_undecided(dictionary):
    expected = {
        "Hausmarke 7": "other",
        "Zorbamycin": "undecided",
        "Cephulac": "other",
        "Zosyn": "piperacillin",
    }
    assert get_results(expected, dictionary, source="eicu") == expected


def test_dictionary_overrides_decide_names(tmp_path):
    (tmp_path / "antibiotics.csv").write_text(
        "antibiotic,name\nvancomycin,Hausmarke 7\nceftriaxone,Цефтриаксон\n", encoding="utf-8"
    )
    (tmp_path / "other_drugs.csv").write_text("name\nxyzzy\nГепарин\n", encoding="utf-8")
    expected = {
        "HAUSMARKE-7 i.v.": "vancomycin",
        "Hausmarke 71": "undecided",
        "цефтриаксона 1 г": "ceftriaxone",
        "Xyzzy sodium": "other",
        "Гепарин 5000": "other",
    }
    assert get_results(expected, read_dictionary(read_dictionary_overrides(tmp_path))) == expected


def test_nearly_every_name_of_the_mimic4_demo_is_decided_as_an_extract(mimic4_warehouse, dictionary):
    with connect(mimic4_warehouse) as connection:
        query = "select distinct drug from core.medications where drug is not null"
        names = [name for (name,) in connection.sql(query).fetchall()]
    as_extract, as_mimic = get_results(names, dictionary), get_results(names, dictionary, source="mimic4")
    changed = {name: result for name, result in as_extract.items() if result != as_mimic[name]}
    assert set(changed.values()) == {"undecided"}
    assert len(changed) < 0.02 * len(names)
