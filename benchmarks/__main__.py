"""python -m benchmarks --work DIR --data DIR [JOB]..."""

import importlib
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.inputs import Inputs
from benchmarks.measuring import measure_interleaved, run_in_subprocess
from sepsis_warehouse.cli import create_app, run_app
from sepsis_warehouse.common.errors import SepsisError

MODULE_OF_JOB = {
    "mimic3": "building",
    "mimic4": "building",
    "eicu": "building",
    "unchanged": "building",
    "challenge": "challenge",
    "windows": "windows",
    "train-paper": "paper",
    "ward": "ward",
    "explain": "explanations",
    "sparse": "sparse",
}

app = create_app()


def run_job(name: str, inputs: Inputs) -> None:
    job = importlib.import_module(f"benchmarks.jobs.{MODULE_OF_JOB[name]}").JOBS[name]
    if job.prepare:
        run_in_subprocess(job.prepare, inputs)
    print(name, flush=True)
    measured = measure_interleaved(job.sides, inputs)
    *_, baseline = measured.values()
    for side, own in measured.items():
        print(f"  {side:<20}{own}{own.wall_seconds / baseline.wall_seconds:7.2f} of the baseline's time")
    print(f"  {job.compare(*(own.result for own in measured.values()))}", flush=True)


@app.command()
def main(
    work: Annotated[
        Path, typer.Option(help="A scratch directory. Copies, warehouses and a run in it are reused.")
    ],
    data: Annotated[Path, typer.Option(help="A directory with the challenge's data and the three demos.")],
    jobs: Annotated[
        list[str] | None, typer.Argument(help=f"By default all: {', '.join(MODULE_OF_JOB)}.")
    ] = None,
) -> None:
    """Run each job beside its baseline on the same input, and check that the results agree."""
    if unknown := set(jobs or ()).difference(MODULE_OF_JOB):
        raise SepsisError(f"There is no job {min(unknown)}. Choose from: {', '.join(MODULE_OF_JOB)}.")
    work.mkdir(parents=True, exist_ok=True)
    for name in jobs or MODULE_OF_JOB:
        run_job(name, Inputs(work.resolve(), data.resolve()))


if __name__ == "__main__":
    run_app(app)
