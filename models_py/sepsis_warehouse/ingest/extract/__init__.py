"""A hospital's own extract: five long tables with local codes. docs/own-extract.md describes them."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from sepsis_warehouse.ingest.declared_tables import read_declared_tables
from sepsis_warehouse.ingest.event_tables import create_empty_releases, create_raw_tables, find_table_files
from sepsis_warehouse.ingest.extract.code_map import read_code_map
from sepsis_warehouse.ingest.extract.reading import ExtractReader
from sepsis_warehouse.ingest.extract.unit_check import check_units
from sepsis_warehouse.ingest.raw_tables import RawRelease, ReadingSettings
from sepsis_warehouse.ingest.registry import Source
from sepsis_warehouse.ingest.table_files import open_directory

__all__ = ["create_empty_releases", "open_releases"]


def open_releases(
    source: Source, paths: list[Path], settings: ReadingSettings, stack: ExitStack
) -> list[RawRelease]:
    directory = open_directory(paths[0], stack)
    declared = read_declared_tables(source.name, settings.dictionary)
    files = find_table_files(directory, declared, is_extract=True)
    codes = read_code_map(directory, settings.dictionary)
    all_files = [(file, table.columns) for table in declared for file in files[table.name]]
    # Offsets, decimal marks and day orders are inferred from all files, so a change in one invalidates all.
    stamps = [file.stamp for file, _ in all_files]
    dependencies = (stamps, codes.entries, codes.catalog.units, sorted(codes.catalog.spellings))
    tables = create_raw_tables(declared, files, ExtractReader(codes).read_file, [all_files])
    tables = [replace(table, settings=dependencies) for table in tables]
    check = partial(check_units, codes=codes)
    return [RawRelease(source.name, lambda _: source.name, directory.is_synthetic, tables, check)]
