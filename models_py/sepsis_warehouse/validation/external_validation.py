"""External validation of a saved run on another warehouse or source."""

from pathlib import Path

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.output_directory import create_output_directory
from sepsis_warehouse.ingest.registry import SourceName
from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.modelling.evaluation.breakdowns import count_outcomes
from sepsis_warehouse.modelling.evaluation.held_out import HeldOut
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.runs.run import VALIDATED, Run
from sepsis_warehouse.validation.external_dataset import ExternalDataset, load_fitted_run


def validate(
    run: str | Path | Run, out: str | Path, db: str | Path, *, source: SourceName | None = None
) -> Run:
    """Evaluate a run on a warehouse's patients, with no refitting. Its training patients are excluded.

    Parameters
    ----------
    run : str, Path or Run
        A run that `train` or `adapt` wrote.
    out : str or Path
        The directory to write, which must be new.
    db : str or Path
        The warehouse.
    source : str, optional
        One of its sources, by default the first that it has of physionet, mimic, eicu and site.

    Returns
    -------
    Run
        The same model with new `metrics`. `missing_variables` there lists the model's variables that the
        warehouse never measures, and `label_difference` describes any difference in label definitions.
    """
    run = load_fitted_run(run)
    with (
        open_dataset(db, source, run.outcome) as dataset,
        create_output_directory(Path(out)) as output,
        limit_threads(),
    ):
        external = ExternalDataset(run, dataset, dataset.read_rows(run.options["task"]))
        rows = external.rows
        if rows["label"].nunique() < 2:
            counts = count_outcomes(rows)
            raise SepsisError(
                f"{dataset.source} in {db} must have cases and controls that the run was not fitted to; "
                f"got {counts['positive_stays']} septic stays among {counts['stays']}."
            )
        challenge = None if dataset.has_events else run.challenge
        base_scores = external.predict_base_models()
        held_out = HeldOut.from_base_models(rows, base_scores, run.stack.meta_learner_, challenge)
        metrics = external.evaluate(held_out) | {"evaluated_on": VALIDATED}
        split = rows[["stay_id", "patient_id"]].drop_duplicates("stay_id").assign(part="test")
        result = external.create_run(run, Path(out), metrics, held_out, split)
        result.write(output.files)
    return result
