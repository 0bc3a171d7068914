"""What a source's reader returns to the loader."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import duckdb
import pyarrow as pa

from sepsis_warehouse.ingest.declared_tables import DeclaredTable
from sepsis_warehouse.ingest.readers.files import ProgressCallback, RawFile

# The number of rows read, and those of them that are kept.
Batches = Iterable[tuple[int, pa.Table]]


@dataclass(frozen=True)
class ReadingSettings:
    dictionary: Mapping[str, pa.Table]
    units: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class RawTable:
    """One table to load. `settings` are what its rows depend on besides the files and the declaration."""

    relation: str
    schema: pa.Schema
    files: Sequence[RawFile] = ()
    read: Callable[[ProgressCallback], Batches] = lambda _: ()
    declaration: DeclaredTable | None = None
    settings: object = None
    # How many rows were kept of each of `files`, once they have been read. Empty if that is not counted.
    row_counts: Sequence[int] = ()

    @property
    def path(self) -> str:
        """How an error about the whole table names it."""
        first, *others = self.files
        return f"{first.path} (with {len(others):,} more of the table's files)" if others else first.path


@dataclass(frozen=True)
class RawRelease:
    """`core_name` is the source's name in the models. `release` and `check` need the tables loaded."""

    core_name: str
    release: Callable[[duckdb.DuckDBPyConnection], str]
    is_synthetic: bool
    tables: list[RawTable]
    check: Callable[[duckdb.DuckDBPyConnection], None] = lambda _: None


def create_memory_table(relation: str, rows: pa.Table) -> RawTable:
    """A small table that is already in memory."""
    return RawTable(relation, rows.schema, read=lambda _: [(len(rows), rows)], settings=rows.to_pydict())
