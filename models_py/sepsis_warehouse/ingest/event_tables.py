"""Finds the tables of a database of ICU events, and detects its release."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import console
from sepsis_warehouse.ingest.declared_tables import DeclaredTable, read_declared_tables
from sepsis_warehouse.ingest.raw_tables import Batches, RawRelease, RawTable, ReadingSettings
from sepsis_warehouse.ingest.readers.columns import find_unread_columns, match_header
from sepsis_warehouse.ingest.readers.files import ProgressCallback, RawFile
from sepsis_warehouse.ingest.readers.tables import Scope, read_header, read_table
from sepsis_warehouse.ingest.registry import Source
from sepsis_warehouse.ingest.table_files import TableDirectory, get_stem, open_directory

FileReader = Callable[[RawFile, DeclaredTable, Sequence[Scope], ProgressCallback], Batches]
MAX_NAMES_IN_NOTE = 20


def open_releases(
    source: Source, paths: list[Path], settings: ReadingSettings, stack: ExitStack
) -> list[RawRelease]:
    declared = {release: read_declared_tables(release, settings.dictionary) for release in source.releases}
    releases: dict[str, RawRelease] = {}
    for directory in (open_directory(path, stack) for path in paths):
        name = _detect_release(source, directory, declared)
        if name in releases:
            raise SepsisError(
                f"Both --{source.name} directories hold {source.releases[name]}. Give one of each."
            )
        tables = create_raw_tables(declared[name], find_table_files(directory, declared[name]))
        releases[name] = _create_release(name, directory.is_synthetic, tables)
    return list(releases.values())


def create_empty_releases(source: Source, settings: ReadingSettings) -> list[RawRelease]:
    return [
        _create_release(name, False, create_raw_tables(read_declared_tables(name, settings.dictionary), {}))
        for name in source.releases
    ]


def _create_release(name: str, is_synthetic: bool, tables: list[RawTable]) -> RawRelease:
    return RawRelease(name, lambda _: name, is_synthetic, tables)


def _detect_release(
    source: Source, directory: TableDirectory, declared: dict[str, list[DeclaredTable]]
) -> str:
    """Each release has its own name for an ICU stay's id."""
    expected = []
    for release, tables in declared.items():
        stays = next(table for table in tables if table.is_stays)
        columns = [replace(column, is_optional=True) for column in stays.columns]
        file = directory.find_parts(stays.name)[0]
        matches = match_header(columns, read_header(file, columns), file.path)
        if any(indices for column, indices in matches.items() if column.name == stays.unique_key):
            return release
        expected.append(f"{stays.unique_key} ({source.releases[release]})")
    raise SepsisError(f"{file.path} has no column {' or '.join(expected)}.")


def find_table_files(
    directory: TableDirectory, tables: Sequence[DeclaredTable], *, is_extract: bool = False
) -> dict[str, list[RawFile]]:
    """Each table's files. Every header is checked now, not after the large tables have been read.

    A public database has many tables and columns that are not read. In an extract, each is named in a note.
    """
    parts = {table.name: directory.find_parts(table.name, table.is_optional) for table in tables}
    # A file that is named after one table is no part of another whose directory it is in.
    files = {
        name: [file for file in parts[name] if get_stem(file.name) not in {*parts, "codes"} - {name}]
        for name in parts
    }
    codes = directory.find_file("codes") if is_extract else None
    unread = directory.find_unread_files([*chain.from_iterable(files.values()), *filter(None, [codes])])
    unread_names = [file.name for file in unread]
    for table in tables:
        directory.check_similar_files(unread, table, is_found=bool(files[table.name]), is_extract=is_extract)
        for file in files[table.name]:
            header = read_header(file, table.columns)
            match_header(table.columns, header, file.path)
            if is_extract:
                unread_names += [
                    f"{table.name}.{name}" for name in find_unread_columns(table.columns, header, file.path)
                ]
    if is_extract and (names := list(map(repr, dict.fromkeys(unread_names)))):
        more = f" and {len(names) - MAX_NAMES_IN_NOTE:,} more" if len(names) > MAX_NAMES_IN_NOTE else ""
        console.print(f"These files and columns are not read: {', '.join(names[:MAX_NAMES_IN_NOTE])}{more}.")
    return files


def _read_file(
    file: RawFile, table: DeclaredTable, scopes: Sequence[Scope], advance: ProgressCallback
) -> Batches:
    return read_table(
        file, table.columns, item_filter=table.keep, scopes=scopes, keep_dictionaries=True, advance=advance
    )


def create_raw_tables(
    tables: Sequence[DeclaredTable],
    files: Mapping[str, Sequence[RawFile]],
    read_file: FileReader = _read_file,
    scopes: Sequence[Scope] = (),
) -> list[RawTable]:
    """What a file leaves ambiguous is resolved by its table's other files, and then by `scopes`."""

    def create_raw_table(table: DeclaredTable) -> RawTable:
        parts = files.get(table.name, [])
        row_counts = [0] * len(parts)

        def read_parts(advance: ProgressCallback) -> Batches:
            for index, file in enumerate(parts):
                others = [(other, table.columns) for other in parts if other is not file]
                for row_count, rows in read_file(file, table, [others, *scopes], advance):
                    row_counts[index] += len(rows)
                    yield row_count, rows

        return RawTable(table.relation, table.schema, parts, read_parts, table, row_counts=row_counts)

    return list(map(create_raw_table, tables))
