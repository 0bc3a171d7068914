"""Records a build's arguments in meta.last_build, so that the same build again does not start dbt."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import duckdb

from sepsis_warehouse.common import resources
from sepsis_warehouse.ingest.readers.files import SYNTHETIC_MARKER, create_disk_file, walk_files
from sepsis_warehouse.warehouse.database import open_database, read_sql
from sepsis_warehouse.warehouse.summary import build_notes, read_snapshot

_STATE_DIGEST = read_sql("sql/state_digest.sql")


def compute_digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def compute_code_digest(package: str = "") -> str:
    """Hash the Python and SQL files of a subpackage, by default of them all."""
    paths = sorted((Path(__file__).parents[1] / package).rglob("*"))
    code = b"".join(path.read_bytes() for path in paths if path.suffix in (".py", ".sql"))
    return hashlib.sha256(code).hexdigest()


def compute_request_digest(db: Path, inputs: Sequence[Path], *settings: Mapping[str, str]) -> str:
    """Hash the stamps of the files in `inputs`, the `settings`, the dbt project and the code."""
    roots = [path.resolve() for path in inputs if path.exists()]
    paths = [path for root in roots for path in (walk_files(root) if root.is_dir() else [str(root)])]
    # The warehouse, its working copy and its write-ahead log may be among the raw files.
    stamps = [(path, create_disk_file(path).stamp) for path in paths if not f"{path}.".startswith(f"{db}.")]
    markers = [(parent / SYNTHETIC_MARKER).exists() for path in inputs for parent in path.parents[:2]]
    versions = resources.compute_project_digest(), compute_code_digest(), version("duckdb")
    return compute_digest(stamps, markers, [sorted(values.items()) for values in settings], versions)


def save_build_state(db: Path, request_digest: str, relations: list[str]) -> None:
    with open_database(db, read_only=False) as connection:
        connection.execute(
            "create or replace table meta.last_build as"
            f" select ? as request, ({_STATE_DIGEST}) as state, ?::varchar[] as relations",
            [request_digest, relations],
        )


def load_build_state(
    db: Path, request_digest: str, sources: Sequence[str]
) -> tuple[list[str], list[str]] | None:
    """Return the last build's relations and notes, if it had this request and `db` is unchanged since."""
    if not db.exists():
        return None
    with open_database(db, read_only=True) as connection, suppress(duckdb.CatalogException):
        # A bound parameter would make DuckDB import pandas, which takes longer than all the rest.
        query = f"select request, relations from meta.last_build where state = ({_STATE_DIGEST})"
        for stored_digest, relations in connection.execute(query).fetchall():
            if stored_digest == request_digest:
                return relations, build_notes(connection, read_snapshot(connection), sources)
    return None
