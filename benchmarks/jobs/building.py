"""`sepsis build`, against only loading the same tables whole, and against itself with nothing to do."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.copies import list_input_files
from benchmarks.inputs import Inputs, get_source_flag, make_copies
from benchmarks.measuring import Job, Measurement, attach_result, create_python_side, measure_command

COPIES = {"mimic3": 100, "mimic4": 100, "eicu": 20}
DIALECT = "header = true, quote = '\"', escape = '\"'"


def compute_digest(db: Path) -> tuple[Any, ...]:
    """The labels, and the number of rows that were read for them."""
    with duckdb.connect(db, read_only=True) as connection:
        return connection.execute(
            "select count(*), sum(hash(*columns(*))),"
            " (select sum(rows_read) from meta.raw_tables where relation like 'raw%') from icu.sepsis3"
        ).fetchall()[0]


def build_from_scratch(release: str, directory: Path, options: list[str], inputs: Inputs) -> Measurement:
    db = inputs.clear_path("built.duckdb")
    return attach_result(
        measure_command("build", get_source_flag(release), directory, "--db", db, *options),
        compute_digest,
        db,
    )


def build_copies(release: str, options: list[str], inputs: Inputs) -> Measurement:
    return build_from_scratch(release, inputs.copies(release, COPIES[release]), options, inputs)


def prepare_full_load(release: str, inputs: Inputs) -> Callable[[], Any]:
    db, types = inputs.clear_path("whole.duckdb"), {}
    # A user would take the types from the release's documentation.
    for path in list_input_files(release, inputs.demo(release)):
        sniffed = duckdb.execute(f"describe from read_csv(?, sample_size = -1, {DIALECT})", [str(path)])
        types[path.stem] = {name: kind for name, kind, *_ in sniffed.fetchall()}

    def work() -> int:
        with duckdb.connect(db) as connection:
            connection.execute("set enable_progress_bar = false")
            return sum(
                connection.execute(
                    f"create table {name} as from read_csv(?, columns = ?, auto_detect = false, {DIALECT})",
                    [str(inputs.copies(release, COPIES[release]) / f"{name}.csv.gz"), columns],
                ).fetchall()[0][0]
                for name, columns in types.items()
            )

    return work


def prepare_inputs(release: str, inputs: Inputs) -> None:
    """dbt parses the project once after each upgrade, which is left out of the timing."""
    make_copies(release, COPIES[release], inputs)
    for options in ([], ["--only", "labels"]):
        build_from_scratch(release, inputs.demo(release), options, inputs)


def compare_rows(labels: tuple[Any, ...], whole: tuple[Any, ...], rows: int) -> str:
    assert labels == whole and whole[2] == rows, (labels, whole, rows)
    return f"All read {rows:,} rows, and both builds give {whole[0]:,} stays the same labels."


def build_demo(inputs: Inputs) -> Measurement:
    return build_from_scratch("mimic4", inputs.demo("mimic4"), [], inputs)


def build_demo_again(inputs: Inputs) -> Measurement:
    db = inputs.work / "built.duckdb"
    return attach_result(
        measure_command("build", "--mimic", inputs.demo("mimic4"), "--db", db), compute_digest, db
    )


def compare_labels(again: tuple[Any, ...], first: tuple[Any, ...]) -> str:
    assert again == first
    return f"All {first[0]:,} stays keep their labels."


JOBS = {
    release: Job(
        {
            "--only labels": partial(build_copies, release, ["--only", "labels"]),
            "whole build": partial(build_copies, release, []),
            "loading": create_python_side(partial(prepare_full_load, release)),
        },
        compare_rows,
        partial(prepare_inputs, release),
    )
    for release in COPIES
}
JOBS["unchanged"] = Job({"again": build_demo_again, "first build": build_demo}, compare_labels, build_demo)
