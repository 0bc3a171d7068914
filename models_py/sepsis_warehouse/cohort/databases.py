"""The databases that a study reads, with their label options and follow-up."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from sepsis_warehouse.cohort.characteristics import CHARACTERISTICS
from sepsis_warehouse.cohort.queries import SUMMARY_MART, execute_query
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import RELEASE_NAMES, SOURCES
from sepsis_warehouse.warehouse.migrations import read_stored_options

_REQUIRED_COLUMNS = {"patient_id", "days_to_death", "follow_up_days"} | {
    row.column for row in CHARACTERISTICS if row.is_required
}


@dataclass(frozen=True)
class Database:
    """`release` is its value in the column `source`, and `options` are the options that built it.

    `follow_up_days` is 90, 28 or 0: the last day on which most hospital survivors have a known vital status.
    """

    release: str
    schema: str
    is_synthetic: bool
    options: dict[str, str]
    follow_up_days: int

    @property
    def name(self) -> str:
        return "synthetic " * self.is_synthetic + RELEASE_NAMES[self.release]

    @property
    def is_antibiotics_only(self) -> bool:
        return self.options["cultures"] == "none"


def find_databases(connection: duckdb.DuckDBPyConnection, sources: Sequence[str]) -> list[Database]:
    """Return the releases that `sources` names, by schema or release; by default, all that have events."""
    rows = connection.execute("select release, source, is_synthetic from meta.sources order by 1").fetchall()
    event_sources = [row for row in rows if SOURCES[row[1]].has_events]
    if not event_sources:
        raise SepsisError(
            "A cohort study needs ICU records, and this warehouse has only hourly files. "
            "Add some with `sepsis build --mimic DIR`, `--eicu DIR` or `--site DIR`."
        )
    choices = list(dict.fromkeys(name for release, schema, _ in event_sources for name in (schema, release)))
    for source in sources:
        if source not in choices:
            raise SepsisError(
                f"source must be one of {', '.join(choices)} in this warehouse; got {source!r}."
            )
    selected = [row for row in event_sources if not sources or {*row[:2]} & {*sources}]
    for _, schema, _ in selected:
        if _REQUIRED_COLUMNS - read_column_types(connection, schema).keys():
            raise SepsisError(
                f"{schema}.{SUMMARY_MART} lacks columns that a cohort study requires. "
                f"Rebuild it with `sepsis build --{schema} DIR`."
            )
    options = read_stored_options(connection)
    days_by_release = dict(execute_query(connection, "follow_up_days").fetchall())
    return [
        Database(release, schema, is_synthetic, options[release], days_by_release.get(release, 0))
        for release, schema, is_synthetic in selected
    ]


def read_column_types(connection: duckdb.DuckDBPyConnection, schema: str) -> dict[str, str]:
    return {
        name: data_type
        for name, data_type, _ in execute_query(connection, "summary_columns", schema=schema).fetchall()
    }
