from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import DEFAULT_DB, Db, Dictionary, Units
from sepsis_warehouse.cli._sources import add_source_flags
from sepsis_warehouse.cli.build import Assignments, Sources, Threads, parse_options, resolve_units

app = typer.Typer(name="spark", help="Build the same models on Spark.", no_args_is_help=True)

Directory = Annotated[
    Path, typer.Argument(envvar="SEPSIS_SPARK_DIR", metavar="DIR", help="Spark's working directory.")
]


@app.command("build")
@add_source_flags
def build_warehouse(
    sources: Sources,
    db: Db = DEFAULT_DB,
    assignments: Assignments = None,
    units: Units = None,
    dictionary: Dictionary = None,
    threads: Threads = None,
) -> None:
    """Export, run the models on Spark on this machine, and import them."""
    from sepsis_warehouse import spark

    tables = spark.build(
        db,
        options=parse_options(assignments),
        units=resolve_units(units, sources),
        dictionary=dictionary,
        threads=threads,
        **sources,
    )
    print(f"{db}: {len(tables)} tables built on Spark.")


@app.command("export")
@add_source_flags
def export_raw_tables(
    directory: Directory, sources: Sources, units: Units = None, dictionary: Dictionary = None
) -> None:
    """Write raw files to a new directory as Parquet, for `dbt run --target spark`."""
    from sepsis_warehouse import spark

    spark.export_raw(directory, units=resolve_units(units, sources), dictionary=dictionary, **sources)
    print(f"{directory}: ready for Spark.")


@app.command("import")
def import_models(directory: Directory, db: Db = DEFAULT_DB) -> None:
    """Turn what Spark built into a warehouse file, for train, predict and query."""
    from sepsis_warehouse import spark

    print(f"{db}: {len(spark.import_models(directory, db))} tables imported.")
