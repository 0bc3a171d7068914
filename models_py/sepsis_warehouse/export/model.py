"""Writes a run without its patient data."""

from dataclasses import replace
from pathlib import Path

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.output_directory import create_output_directory
from sepsis_warehouse.runs import Run, load_run
from sepsis_warehouse.runs.training_rows import find_training_rows, remove_training_rows


def export_model(run: str | Path | Run, out: str | Path) -> Run:
    """Write a copy of a run that has no ids and no patient's rows.

    The copy predicts exactly as the run does, and explains a stay against averages of patients.

    Parameters
    ----------
    run : str, Path or Run
        The run to copy.
    out : str or Path
        The directory to write, which must be new.

    Returns
    -------
    Run

    Raises
    ------
    SepsisError
        If the model predicts from its training rows, as nearest neighbours do.
    """
    run = load_run(run)
    stack = remove_training_rows(run.stack)
    if attributes := find_training_rows(stack):
        raise SepsisError(
            f"Cannot export {run.path}: its model may hold patients' rows in {', '.join(attributes)}. "
            "Train a model that keeps only parameters, such as trees or a linear model."
        )
    exported = replace(
        run,
        path=Path(out),
        stack=stack,
        # A small group, or a total less the other groups, would give one patient's outcome, age and sex.
        metrics=run.metrics | {name: [] for name in ("subgroups", "stretches") if name in run.metrics},
        patient_tables={},
        fitted_datasets=run.fitted_patients.datasets,
        aggregate_background=run.get_aggregate_background(),
    )
    with create_output_directory(Path(out)) as output:
        exported.write(output.files)
    return exported
