"""Hourly files in the format of the PhysioNet 2019 challenge."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

from sepsis_warehouse.ingest.hourly import reading
from sepsis_warehouse.ingest.hourly.batching import read_batches
from sepsis_warehouse.ingest.hourly.columns import SCHEMA
from sepsis_warehouse.ingest.hourly.files import find_hourly_files
from sepsis_warehouse.ingest.queries import read_sql
from sepsis_warehouse.ingest.raw_tables import (
    Batches,
    RawRelease,
    RawTable,
    ReadingSettings,
    create_memory_table,
)
from sepsis_warehouse.ingest.readers.files import ProgressCallback
from sepsis_warehouse.ingest.registry import Source
from sepsis_warehouse.ingest.units import Unit, resolve_stated_units

RECORDS_TABLE, UNITS_TABLE = "raw_physionet.records", "raw_physionet.units"


def open_releases(
    source: Source, paths: list[Path], settings: ReadingSettings, stack: ExitStack
) -> list[RawRelease]:
    selection, units = stack.enter_context(find_hourly_files(paths[0])), resolve_stated_units(settings.units)

    def read_records(advance: ProgressCallback) -> Batches:
        return (
            (len(rows), rows)
            for rows in reading.convert_batches(selection, read_batches(selection, advance), units)
        )

    # A newly excluded file changes these, so that a new read reports it.
    dependencies = (sorted(units.items()), sorted(selection.excluded))
    records = RawTable(RECORDS_TABLE, SCHEMA, selection.files, read_records, settings=dependencies)
    return [_create_release(source, records, units, selection.is_synthetic)]


def create_empty_releases(source: Source, settings: ReadingSettings) -> list[RawRelease]:
    return [_create_release(source, RawTable(RECORDS_TABLE, SCHEMA), {}, False)]


def _create_release(
    source: Source, records: RawTable, units: Mapping[str, Unit], is_synthetic: bool
) -> RawRelease:
    converted = pa.Table.from_pylist(
        [{"variable": unit.variable, "unit": unit.name} for unit in units.values() if not unit.is_standard],
        pa.schema({"variable": pa.string(), "unit": pa.string()}),
    )
    return RawRelease(
        source.name,
        lambda connection: connection.execute(read_sql("hourly_release")).fetchall()[0][0],
        is_synthetic,
        [records, create_memory_table(UNITS_TABLE, converted.sort_by("variable"))],
    )
