import os
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db, Dictionary, Units
from sepsis_warehouse.cli._sources import add_source_flags
from sepsis_warehouse.common.assignments import parse_assignments
from sepsis_warehouse.common.choices import Only
from sepsis_warehouse.ingest.registry import SOURCES, SourcePaths

app = typer.Typer()

Sources = dict[str, SourcePaths]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A Sepsis-3 option. May be repeated.")
]
Threads = Annotated[
    int | None, typer.Option(envvar="SEPSIS_THREADS", metavar="N", help="Cores to use. Default: all.")
]
MemoryLimit = Annotated[
    str | None,
    typer.Option(envvar="SEPSIS_MEMORY_LIMIT", metavar="SIZE", help="DuckDB's memory, such as 8GB."),
]


@app.command()
@add_source_flags
def build(
    sources: Sources,
    db: Db = DEFAULT_DB,
    assignments: Assignments = None,
    units: Units = None,
    dictionary: Dictionary = None,
    only: Annotated[Only | None, typer.Option(help="Stop at the Sepsis-3 labels and their evidence.")] = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Build the warehouse from raw files, or bring it up to date."""
    from sepsis_warehouse import warehouse

    options = parse_options(assignments)
    summary = warehouse.build(
        db,
        options=options,
        units=resolve_units(units, sources),
        dictionary=dictionary,
        only=only,
        threads=threads,
        memory_limit=memory_limit,
        show=print,
        **sources,
    )
    print(f"{db}: {len(summary.built)} models built, {len(summary.unchanged)} already up to date.")


def resolve_units(assignments: list[str] | None, sources: Sources) -> dict[str, str]:
    has_hourly_files = not all(SOURCES[name].has_events for name in sources)
    assignments = assignments or [os.environ.get("SEPSIS_UNITS", "") if has_hourly_files else ""]
    if not any(assignments):
        return {}
    # Importing the readers takes as long as a build that has nothing to do.
    from sepsis_warehouse.ingest.units import parse_units

    return parse_units(assignments)


def parse_options(assignments: list[str] | None) -> dict[str, str]:
    return parse_assignments(assignments or [], "--set")
