"""python -m benchmarks.scale --work DIR --data DIR [NAME]..."""

from pathlib import Path
from typing import Annotated

import duckdb
import typer

from benchmarks.copies import ID_SHIFT
from benchmarks.inputs import Inputs, get_source_flag, make_copies
from benchmarks.measuring import measure_command, run_in_subprocess
from sepsis_warehouse.cli import create_app, run_app
from sepsis_warehouse.common.errors import SepsisError

# So many copies of a demo have as many rows of bedside values as the full release.
COPIES = {"mimic4": 650, "eicu": 110, "challenge": 10}

app = create_app()


def count_labels(db: Path, query: str) -> dict[tuple[object, ...], int]:
    """How often each row occurs, once the query has put every copy under its original's id."""
    with duckdb.connect(db, read_only=True) as connection:
        rows = connection.execute(f"select *, count(*) from ({query}) group by all").fetchall()
    return {row[:-1]: row[-1] for row in rows}


def build_copies(flag: str, original: Path, copies: Path, count: int, query: str, inputs: Inputs) -> Path:
    counts = []
    for directory in (original, copies):
        db = inputs.clear_path("scale.duckdb")
        print(
            f"{'build ' + directory.name:<24}{measure_command('build', flag, directory, '--db', db)}",
            flush=True,
        )
        counts.append(run_in_subprocess(count_labels, db, query))
    assert counts[1] == dict.fromkeys(counts[0], count)
    print(f"  Each of {count} copies has the labels of the {len(counts[0]):,} original stays.", flush=True)
    return db


def scale_release(release: str, inputs: Inputs) -> None:
    count = COPIES[release]
    run_in_subprocess(make_copies, release, count, inputs)
    query = f"select * replace (stay_id::bigint % {ID_SHIFT[release]} as stay_id) from icu.sepsis3"
    build_copies(
        get_source_flag(release), inputs.demo(release), inputs.copies(release, count), count, query, inputs
    )


def scale_challenge(inputs: Inputs) -> None:
    count, copies = COPIES["challenge"], inputs.clear_path("challenge-copies")
    for file in inputs.challenge.rglob("*.psv"):
        (copies / file.parent.name).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            (copies / file.parent.name / f"{file.stem}-{number}.psv").symlink_to(file)
    query = "select split_part(stay_id, '-', 1) as stay_id, is_sepsis, onset_hour from physionet.stays"
    db = build_copies("--physionet", inputs.challenge, copies, count, query, inputs)
    print(f"{'train':<24}{measure_command('train', '--db', db, '--out', inputs.clear_path('scale-run'))}")


@app.command()
def main(
    work: Annotated[Path, typer.Option(help="A scratch directory. Copies in it are reused.")],
    data: Annotated[Path, typer.Option(help="A directory with the challenge's data and the demos.")],
    names: Annotated[list[str] | None, typer.Argument(help=f"By default all: {', '.join(COPIES)}.")] = None,
) -> None:
    """Build copies of the open data at full size, and check that each gets the original's labels."""
    if unknown := set(names or ()).difference(COPIES):
        raise SepsisError(f"There is no data set {min(unknown)}. Choose from: {', '.join(COPIES)}.")
    work.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(work.resolve(), data.resolve())
    for name in names or COPIES:
        scale_challenge(inputs) if name == "challenge" else scale_release(name, inputs)


if __name__ == "__main__":
    run_app(app)
