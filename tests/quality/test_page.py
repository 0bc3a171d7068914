"""The page that `sepsis quality` writes."""

import html
import re
from dataclasses import replace

import pandas as pd
import pytest

from sepsis_warehouse import SepsisError, build, connect, write_quality_report
from sepsis_warehouse.quality.findings import read_findings
from sepsis_warehouse.quality.heat_maps import MAX_COLUMN_COUNT, MAX_ROW_COUNT, build_heat_map, label_strata
from sepsis_warehouse.quality.page import render_findings
from sepsis_warehouse.synthetic.extract import write_extract
from tests.support.browser import inspect_page
from tests.support.pages import read_code_blocks

MARKUP = "<script>alert(1)</script>"


def extract_text(page):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.S)).split())


def generate_coverage(hospital_count, month_count):
    """Hospital 7 has no cultures."""
    months = pd.date_range("2100-01-01", periods=month_count, freq="MS")
    strata = pd.MultiIndex.from_product(
        [map(str, range(hospital_count)), months], names=["hospital", "month"]
    )
    coverage = strata.to_frame(index=False)
    is_gap = coverage["hospital"] == "7"
    return coverage.assign(
        care_unit=MARKUP,
        record_type="cultures",
        expected_in="Every stay",
        stay_count=2,
        recorded_stay_count=2 * ~is_gap,
        uncovered_stay_count=2 * is_gap,
    )


@pytest.mark.parametrize(
    ("month_count", "first_period"), [(24, "2100-01"), (25, "2100 Q1"), (120, "2100"), (1200, "2100–2104")]
)
def test_heat_map_is_bounded_and_counts_every_stay(month_count, first_period):
    coverage = label_strata(generate_coverage(200, month_count))
    heat_map = build_heat_map(coverage, "period", sorted(coverage["period"].unique()))
    assert len(heat_map.rows) == MAX_ROW_COUNT and len(heat_map.columns) <= MAX_COLUMN_COUNT
    assert heat_map.columns[0] == first_period and next(iter(heat_map.rows)).startswith("Hospital 7,")
    assert sum(cell["stay_count"] for row in heat_map.rows.values() for cell in row) == 400 * month_count


@pytest.mark.parametrize(("source", "variable"), [("mimic", "Heart Rate"), ("physionet", "Heart rate")])
def test_page_has_distributions_and_no_id(synthetic_warehouse, tmp_path, source, variable):
    page = write_quality_report(tmp_path / "quality.html", synthetic_warehouse, source=source)
    text = extract_text(page.read_text(encoding="utf-8"))
    with connect(synthetic_warehouse) as connection:
        stay_ids = connection.sql(f"select cast(stay_id as varchar) from {source}.stays").df().iloc[:, 0]
    assert variable in text and f"{len(stay_ids):,} ICU stays" in text and "Synthetic data" in text
    assert set(text.split()).isdisjoint(stay_ids)


def test_page_escapes_user_text_and_fits_phone_viewport(synthetic_warehouse, tmp_path):
    findings = read_findings(synthetic_warehouse, "mimic")
    names = pd.DataFrame([["drug", MARKUP, 1, 1, 1]], columns=findings.undecided_names.columns)
    findings = replace(
        findings,
        coverage=generate_coverage(200, 1200),
        undecided_names=names,
        distributions=findings.distributions.assign(code=MARKUP, unit=MARKUP),
    )
    (tmp_path / "quality.html").write_text(render_findings(findings), encoding="utf-8")
    result = inspect_page(tmp_path / "quality.html")
    assert MARKUP in result.text and "script" not in result.tags
    assert (result.errors, result.outside_requests, result.overflow) == ([], [], 0)


def test_write_quality_report_rejects_invalid_arguments(synthetic_warehouse, tmp_path):
    with pytest.raises(SepsisError, match=r"must end in \.html"):
        write_quality_report(tmp_path / "quality.duckdb", synthetic_warehouse)
    with pytest.raises(SepsisError, match="has no source eicu"):
        write_quality_report(tmp_path / "quality.html", synthetic_warehouse, source="eicu")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("release", ["3406af5", "b7f6519"])
def test_older_warehouse_gets_the_command_to_update_it(real_data, tmp_path, release):
    db = real_data / f"released-{release}" / "warehouse.duckdb"
    with pytest.raises(SepsisError, match=r"an earlier release built it.*sepsis build --mimic DIR"):
        write_quality_report(tmp_path / "quality.html", db, source="mimic")


@pytest.mark.slow
def test_damaged_extract_is_described_after_building_only_labels(tmp_path):
    directory = tmp_path / "export"
    write_extract(directory, 300)
    codes = next(
        text for _, text in read_code_blocks("own-extract.md") if text.startswith("kind,code,variable")
    )
    (directory / "codes.csv").write_text(codes + "event,BZ,glucose,mg/dL\n", encoding="utf-8")
    cultures = pd.read_csv(directory / "cultures.csv", sep=";", dtype=str)
    cultures[cultures["taken_at"] >= "2024-05"].to_csv(directory / "cultures.csv", sep=";", index=False)
    stay = pd.read_csv(directory / "stays.csv", sep=";", dtype=str).iloc[0]
    prefix = f"{stay['patient_id']};{stay['icu_in_at']}"
    with (directory / "events.csv").open("a", encoding="utf-8") as file:
        file.write(
            f"{prefix};BZ;173;mg/dL\n{prefix};Call Mrs Meier;1;\n{prefix};Laktat;see Dr Huber;mmol/l\n"
            f"{prefix};Laktat;2;ask Mr Schulz\n"
        )
    with (directory / "medications.csv").open("a", encoding="utf-8") as file:
        file.write(f"{prefix};Zorbamycin 03.05.2024 MRN 7654321;i.v.;;;\n")
    db = build(tmp_path / "ward.duckdb", site=directory, only="labels").db

    text = extract_text(write_quality_report(tmp_path / "quality.html", db).read_text(encoding="utf-8"))

    assert re.search(
        r"uncover another\. \d+ stays: cultures are missing .*? Where : All units, between 2024-01", text
    )
    assert "BZ Too few values Glucose" in text and "Zorbamycin ### MRN ###" in text
    assert re.search(r"Kreatinin Creatinine .mol/l \d+.*? 8\.84 to 4,420", text)
    assert "(rare unit)" in text
    assert not re.search(r"Meier|Huber|Schulz|ITS-\d|\d{4}-\d\d-\d\d", text)
