"""Reads from a warehouse the aggregates that the page shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sepsis_warehouse.common.choices import check_choice
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import RELEASE_NAMES, SOURCES, SourceName
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.warehouse import connect
from sepsis_warehouse.warehouse.limits import READING_MEMORY_BYTES, apply_limits

# With fewer, a quantile is close to one patient's value.
MIN_PATIENT_COUNT, MIN_VALUE_COUNT = 10, 20
# A code or unit that fewer patients have may be free text.
MIN_PATIENTS_PER_NAME = 5
_QUERIES = Path(__file__).with_name("queries")
_EXTRACT = "site"
# The name that the queries use for each mart.
_EVENT_MARTS = {"labels": "sepsis3"} | {
    name: name for name in ("coverage", "data_quality", "undecided_names")
}
_HOURLY_MARTS = {"labels": "stays"} | {name: name for name in ("observations_hourly", "data_quality")}


@dataclass(frozen=True)
class Findings:
    """Each table is the result of the query of its name. One that does not apply to the source is None."""

    source_name: str
    is_synthetic: bool
    label_counts: pd.DataFrame
    variable_findings: pd.DataFrame
    distributions: pd.DataFrame
    unknown_labels: pd.DataFrame | None = None
    coverage: pd.DataFrame | None = None
    input_rows: pd.DataFrame | None = None
    undecided_names: pd.DataFrame | None = None
    unmapped_codes: pd.DataFrame | None = None


def read_findings(db: str | Path, source: SourceName | None) -> Findings:
    with connect(db) as connection:
        apply_limits(connection, READING_MEMORY_BYTES)
        if source is not None:
            check_choice("source", source, SourceName)
        choices = [
            WarehouseDataset(connection, name) for name in ([source] if source else [_EXTRACT, *SOURCES])
        ]
        tables = next((choice for choice in choices if choice.release), None)
        if tables is None:
            raise SepsisError(f"{db} has no source {source or 'at all'}. Add one with `sepsis build`.")
        _create_views(tables, db)

        def run_query(name: str, **parameters: Any) -> pd.DataFrame:
            return connection.execute(_read_query(name), parameters).df()

        names = ["label_counts", "variable_findings"]
        if tables.has_events:
            names += ["unknown_labels", "coverage", "input_rows", "undecided_names"]
        if tables.schema == _EXTRACT:
            names.append("unmapped_codes")
        results = {name: run_query(name) for name in names}
        distributions = run_query(
            "distributions",
            min_patients_per_name=MIN_PATIENTS_PER_NAME,
            min_patient_count=MIN_PATIENT_COUNT,
            min_value_count=MIN_VALUE_COUNT,
        )
        if not tables.has_events:
            distributions = _add_dropped_values(distributions, results["variable_findings"])
        return Findings(
            source_name=" and ".join(RELEASE_NAMES[release] for release in tables.release.split("+")),
            is_synthetic=tables.is_synthetic,
            distributions=distributions,
            **results,
        )


def _create_views(tables: WarehouseDataset, db: str | Path) -> None:
    marts = _EVENT_MARTS if tables.has_events else _HOURLY_MARTS
    for name, mart in marts.items():
        if not tables.has_mart(mart):
            raise SepsisError(
                f"{db} has no table {tables.schema}.{mart}: an earlier release built it, or dbt left "
                f"that model out. Update it with `sepsis build --{tables.schema} DIR`."
            )
        tables.connection.execute(f"create temp view {name} as from {tables.get_relation(mart)}")
    tables.connection.register("releases", pd.DataFrame({"release": tables.release.split("+")}))
    kind = "extract" if tables.schema == _EXTRACT else "item" if tables.has_events else "hourly"
    tables.connection.execute(f"create temp view source_values as {_read_query(f'{kind}_values')}")


def _read_query(name: str) -> str:
    return (_QUERIES / f"{name}.sql").read_text(encoding="utf-8")


def _add_dropped_values(distributions: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    """The values of hourly files are read after cleaning, so data_quality has the implausible ones."""
    by_variable = findings[findings["action"] == "dropped"].groupby("subject")["row_count"].sum()
    dropped = distributions["variable"].map(by_variable).fillna(0)
    return distributions.assign(outside_count=dropped, row_count=distributions["row_count"] + dropped)
