"""Renders the data-quality page."""

from pathlib import Path
from typing import Any

import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import SourceName
from sepsis_warehouse.quality import tables
from sepsis_warehouse.quality.findings import MIN_PATIENT_COUNT, MIN_VALUE_COUNT, Findings, read_findings
from sepsis_warehouse.quality.heat_maps import build_heat_map, get_record_type_name, label_strata
from sepsis_warehouse.rendering.page import render_page, write_page


def write_quality_report(
    out: str | Path, db: str | Path = "warehouse.duckdb", *, source: SourceName | None = None
) -> Path:
    """Write an offline HTML page of what is missing or unusable in one source. It holds no patient's rows.

    Parameters
    ----------
    out : str or Path
        The file to write, ending in .html.
    db : str or Path, default "warehouse.duckdb"
        The warehouse.
    source : str, optional
        By default "site" if the warehouse has an extract, else its first source.

    Returns
    -------
    Path
        `out`.
    """
    out = Path(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise SepsisError(f"The data-quality page is HTML, so out must end in .html; got {out.name!r}.")
    write_page(out, render_findings(read_findings(db, source)))
    return out


def render_findings(findings: Findings) -> str:
    return render_page(
        Path(__file__).with_name("quality.html"),
        title="Data quality",
        is_synthetic=findings.is_synthetic,
        findings=findings,
        counts=findings.label_counts.iloc[0],
        codes=tables.describe_codes(findings.distributions),
        coverage=None if findings.coverage is None else _describe_coverage(findings.coverage),
        tables=tables,
        min_patient_count=MIN_PATIENT_COUNT,
        min_value_count=MIN_VALUE_COUNT,
    )


def _describe_coverage(coverage: pd.DataFrame) -> dict[str, Any]:
    """Heat maps of all record types, and each type's gaps and own map. Periods need real dates."""
    coverage = label_strata(coverage).assign(name=coverage["record_type"].map(get_record_type_name))
    periods = sorted(coverage["period"].dropna().unique())
    record_types = {}
    for record_type, rows in coverage.groupby("record_type", sort=False):
        gaps = rows[rows["uncovered_stay_count"] > 0]
        by_stratum = (
            gaps.groupby("stratum")["uncovered_stay_count"].sum().sort_values(ascending=False, kind="stable")
        )
        record_types[record_type] = {
            **rows.iloc[0][["name", "expected_in"]],
            "uncovered_stay_count": by_stratum.sum(),
            "gap_strata": list(by_stratum.index),
            "gap_periods": sorted(gaps["period"].dropna().unique()),
            "heat_map": build_heat_map(rows, "period", periods),
        }
    return {
        "record_types": record_types,
        "by_period": build_heat_map(coverage.assign(stratum=coverage["name"]), "period", periods),
        "by_unit": build_heat_map(coverage, "name", list(coverage["name"].unique())),
    }
