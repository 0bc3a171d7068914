"""A build's notes: what it changed, and which values were dropped or unknown."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from sepsis_warehouse.ingest.registry import RELEASE_NAMES, SOURCES
from sepsis_warehouse.warehouse.database import read_sql
from sepsis_warehouse.warehouse.migrations import read_stored_options

# Each query returns notes on one source with events, in the order of the file names.
NOTES_DIR = Path(__file__).parent / "notes"

ANTIBIOTICS_ONLY_NOTE = (
    "Suspicion of infection rests on antibiotics alone (cultures=none), which is not Sepsis-3's own rule."
)

_COUNT_QUERIES = {
    "stays": "select count(*) from {labels}",
    "septic stays": "select count(*) from {labels} where is_sepsis",
    "stays in the cohort": "select count(*) from {source}.cohort where is_included",
}


@dataclass(frozen=True)
class Snapshot:
    """The facts whose change a rebuild reports."""

    releases: dict[str, str] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    options: dict[str, dict[str, str]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    counts: dict[tuple[str, str], int] = field(default_factory=dict)
    override_fingerprints: dict[str, str] = field(default_factory=dict)


def read_snapshot(connection: duckdb.DuckDBPyConnection) -> Snapshot:
    sources = _fetch_rows(connection, read_sql("sql/releases.sql"))
    queries = {
        (name, label): query.format(
            source=name, labels=f"{name}.{'sepsis3' if SOURCES[name].has_events else 'stays'}"
        )
        for name, *_ in sources
        for label, query in _COUNT_QUERIES.items()
    }
    return Snapshot(
        releases={
            source: " and ".join(
                "synthetic " * is_synthetic + RELEASE_NAMES[name] for name, is_synthetic in releases
            )
            for source, releases, _ in sources
        },
        fingerprints={source: fingerprint for source, _, fingerprint in sources},
        options=read_stored_options(connection),
        units=dict(_fetch_rows(connection, "select variable, unit from raw_physionet.units")),
        counts={key: count for key, query in queries.items() for (count,) in _fetch_rows(connection, query)},
        override_fingerprints=dict(_fetch_rows(connection, read_sql("sql/override_fingerprints.sql"))),
    )


def build_notes(connection: duckdb.DuckDBPyConnection, before: Snapshot, sources: Sequence[str]) -> list[str]:
    """Return one line for each change since `before`, and for each finding in `sources`."""
    after = read_snapshot(connection)
    return [
        f"{source}: {note}"
        for source in dict.fromkeys([*sources, *sorted(after.releases)])
        for note in (
            *_describe_changes(source, before, after),
            *(_describe_findings(connection, source, after) if source in sources else ()),
        )
    ]


def is_antibiotics_only(source: str, options: Mapping[str, Mapping[str, str]]) -> bool:
    """Whether any release of a source has cultures=none in `options`, from `read_stored_options`."""
    return any(options.get(release, {}).get("cultures") == "none" for release in SOURCES[source].releases)


def format_dropped_note(counts: Mapping[str, int]) -> str:
    """Report the number of implausible values that were dropped, by variable or column."""
    total = sum(counts.values())
    items = ", ".join(
        f"{name} {count:,}" for name, count in sorted(counts.items(), key=lambda pair: -pair[1])
    )
    return f"Dropped {total:,} implausible value{'s' * (total != 1)}" + (f" ({items})." if total else ".")


def _describe_changes(source: str, before: Snapshot, after: Snapshot) -> Iterator[str]:
    if source not in before.releases or source not in after.releases:
        return
    if before.releases[source] != after.releases[source]:
        yield f"Replaced {before.releases[source]} with {after.releases[source]}."
    elif before.fingerprints[source] != after.fingerprints[source]:
        yield "The rows read differ from the last build's, and replace them."
    for name, fingerprint in sorted(before.override_fingerprints.items()):
        if name not in after.override_fingerprints:
            yield f"Your {name} is no longer used, so labels can change. Always give --dictionary."
        elif after.override_fingerprints[name] != fingerprint:
            yield f"Your {name} differs from the last build's."
    if SOURCES[source].has_events:
        releases = SOURCES[source].releases
        old_options, new_options = (
            [snapshot.options[name] for name in releases if name in snapshot.options]
            for snapshot in (before, after)
        )
        changes = (
            f"The option {name} changed from {old[name]} to {value}."
            for old, new in zip(old_options, new_options, strict=False)
            for name, value in new.items()
            if old.get(name, value) != value
        )
        yield from dict.fromkeys(changes)
    else:
        for name in sorted(before.units | after.units):
            old, new = (snapshot.units.get(name, "the challenge's") for snapshot in (before, after))
            if old != new:
                yield f"The unit of {name} changed from {old} to {new}."
    for (count_source, name), count in after.counts.items():
        if count_source == source and (old_count := before.counts.get((count_source, name), count)) != count:
            yield f"The number of {name} changed from {old_count:,} to {count:,}."


def _describe_findings(
    connection: duckdb.DuckDBPyConnection, source: str, snapshot: Snapshot
) -> Iterator[str]:
    if not SOURCES[source].has_events:
        query = f"select variable, value_count, action from {source}.data_quality order by 2 desc, 1"
        if quality := _fetch_rows(connection, query):
            yield format_dropped_note({name: count for name, count, action in quality if action == "dropped"})
        return
    if is_antibiotics_only(source, snapshot.options):
        yield ANTIBIOTICS_ONLY_NOTE
    for path in sorted(NOTES_DIR.glob("*.sql")):
        for (note,) in _fetch_rows(connection, read_sql(path, source=source)):
            # A name from the data must not send control codes to the terminal.
            yield "".join(character if character.isprintable() else "?" for character in note)


def _fetch_rows(connection: duckdb.DuckDBPyConnection, query: str) -> list[Any]:
    """Return no rows if a table or column that `query` reads does not exist."""
    try:
        return connection.execute(query).fetchall()
    except duckdb.CatalogException, duckdb.BinderException:
        return []
