"""The page and the files beside it."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup

from sepsis_warehouse import describe_cohort, run_query
from sepsis_warehouse.cohort.characteristics import CHARACTERISTICS
from sepsis_warehouse.common.resources import MODELS_DIR
from sepsis_warehouse.rendering.charts import SYNTHETIC_NOTICE
from sepsis_warehouse.warehouse.summary import ANTIBIOTICS_ONLY_NOTE
from tests.support.browser import find_unprinted_rows, inspect_page
from tests.support.pages import read_table_rows


def read_output(study, name):
    return study.page.with_name(name).read_text(encoding="utf-8")


def read_svg_text(study, figure):
    return " ".join(" ".join(ElementTree.fromstring(read_output(study, figure)).itertext()).split())


def test_docs_list_every_output_file(study):
    cells = " ".join(row[0] for row in read_table_rows("cohort-study.md"))
    listed = set(re.findall(r"`(\w+\.(?:html|csv|parquet|svg|png|txt))`", cells))
    assert {path.name for path in study.page.parent.iterdir()} == listed


def test_methods_state_options_of_each_database(study):
    _, eicu, mimic, analysis, _, references = read_output(study, "methods.txt").split("\n\n")
    assert "antibiotics alone" in eicu and "for 3 days" in eicu and "from 48 hours before" in eicu
    assert "a blood culture" in mimic and "from 36 hours before" in mimic and "baseline of 0" in mimic
    assert "antibiotics alone" not in mimic
    assert "in eICU was at hospital discharge" in analysis
    brackets = re.findall(r"\[([\d, ]+)\]", read_output(study, "methods.txt"))
    cited = dict.fromkeys(number for numbers in brackets for number in numbers.split(", "))
    assert list(cited) == [line.partition(".")[0] for line in references.splitlines()]


def test_page_and_charts_include_cautions(study):
    page = BeautifulSoup(read_output(study, "cohort.html"), "html.parser")
    assert f"eICU: {ANTIBIOTICS_ONLY_NOTE}" in page.text and "several stays" in page.text
    assert "<b>septic</b>" in page.text and not page.find("b")
    assert "In eICU, follow-up ends at hospital discharge." in read_svg_text(study, "survival.svg")
    assert "<b>septic</b>" in read_svg_text(study, "flow.svg") and "is_sepsis" not in read_svg_text(
        study, "flow.svg"
    )
    assert all(
        "antibiotics alone" in read_svg_text(study, f"{name}.svg") for name in ("flow", "survival", "sofa")
    )
    assert "ynthetic" not in read_svg_text(study, "flow.svg") + read_output(study, "table_one.csv")


def test_outputs_escape_user_values(db, stays, tmp_path):
    study = describe_cohort(tmp_path, db, where="-age_years < 0", by="care_unit")
    page = BeautifulSoup(read_output(study, "cohort.html"), "html.parser")
    assert not page.find("script")
    for unit in set(stays["care_unit"]):
        assert unit in page.text and unit in read_svg_text(study, "sofa.svg")
    for path in tmp_path.glob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str).stack().dropna()
        assert not cells.str.match(r"[=@]|[-+]\D").any(), path.name


def test_single_stay_page_has_only_flow_and_methods(db, tmp_path):
    study = describe_cohort(tmp_path, db, source="mimic", where="stay_id = 3", by="is_male")
    page = BeautifulSoup(read_output(study, "cohort.html"), "html.parser")
    assert [section["id"] for section in page.find_all("section")] == ["cohort", "methods"]
    assert len(pd.read_csv(tmp_path / "cohort.csv")) == 1


@pytest.mark.slow
def test_page_works_offline_on_mobile_and_in_print(study):
    seen = inspect_page(study.page)
    assert (seen.errors, seen.outside_requests, seen.overflow) == ([], [], 0)
    assert find_unprinted_rows(study.page, "A4") == []


def test_characteristics_are_declared_columns_of_stay_summary():
    [model] = yaml.safe_load((MODELS_DIR / "outcomes/stay_summary.yml").read_bytes())["models"]
    assert {item.column for item in CHARACTERISTICS} <= {column["name"] for column in model["columns"]}


@pytest.mark.slow
def test_command_marks_every_file_as_synthetic(synthetic_warehouse, tmp_path):
    command = [sys.executable, "-c", "from sepsis_warehouse.cli import main; main()", "cohort"]
    options = ["--where", "age_years >= 18", "--where", "is_sepsis", "--by", "is_septic_shock"]
    process = subprocess.run(
        [*command, "--db", synthetic_warehouse, "--out", tmp_path, *options], capture_output=True, text=True
    )
    assert process.returncode == 0 and "Synthetic data" in process.stdout, process.stderr

    expected = run_query(
        synthetic_warehouse,
        "from mimic.stays inner join mimic.sepsis3 using (stay_id) where age_years >= 18 and is_sepsis",
    )
    written = pd.read_parquet(tmp_path / "cohort.parquet")
    assert written["stay_id"].tolist() == sorted(expected["stay_id"])
    for table in (written, *map(pd.read_csv, tmp_path.glob("*.csv"))):
        assert set(table["Data"]) == {"synthetic"}
    for name in ("flow.svg", "survival.svg", "sofa.svg"):
        assert SYNTHETIC_NOTICE in (tmp_path / name).read_text(encoding="utf-8")
    for name in ("cohort.html", "methods.txt"):
        assert "synthetic data" in (tmp_path / name).read_text(encoding="utf-8")
    assert pd.read_csv(tmp_path / "columns.csv")["description"].notna().all()
