"""Tunes, stacks and evaluates a model on a warehouse. Also runs as `python -m sepsis_warehouse.train`."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from sklearn.base import BaseEstimator

from sepsis_warehouse.common.callable_module import make_module_callable
from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.choices import Outcome, Task, check_choice
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.output_directory import create_output_directory
from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data import splits
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset, open_sources
from sepsis_warehouse.modelling.evaluation.baselines import (
    find_baseline_thresholds,
    hold_out_baselines,
    read_baseline_scores,
)
from sepsis_warehouse.modelling.evaluation.breakdowns import count_outcomes, evaluate_predictions
from sepsis_warehouse.modelling.recipes import Recipe
from sepsis_warehouse.modelling.recipes.custom import resolve_recipe
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.modelling.training.calibration import check_alert_share
from sepsis_warehouse.modelling.training.feature_patterns import select_features
from sepsis_warehouse.modelling.training.leave_one_out import (
    validate_across_hospitals,
    validate_across_sources,
)
from sepsis_warehouse.modelling.training.spare_controls import SpareControls
from sepsis_warehouse.modelling.training.trainer import Trainer
from sepsis_warehouse.runs.background import select_background_rows
from sepsis_warehouse.runs.migrations import FORMAT_VERSION
from sepsis_warehouse.runs.model_files import check_storable
from sepsis_warehouse.runs.patient_overlap import FittedPatients
from sepsis_warehouse.runs.run import Run, convert_to_json

_LIBRARIES = ("sepsis-warehouse", "duckdb", "numpy", "pandas", "scikit-learn", "scikit-optimize", "skops")


@make_module_callable
def train(
    out: str | Path,
    db: str | Path = "warehouse.duckdb",
    *,
    source: str | Sequence[str] | None = None,
    task: Task = "early",
    outcome: Outcome = "sepsis",
    recipe: str | BaseEstimator | Recipe | Callable[..., BaseEstimator | Recipe] = "best",
    features: str | Sequence[str] = (),
    without: str | Sequence[str] = (),
    alert_share: float | None = None,
    trials: int | None = None,
    test_share: float = 0.2,
    seed: int = 0,
    across_hospitals: bool = True,
    threads: int | None = None,
) -> Run:
    """Tune, fit and evaluate a stack, and save it as a run. Repeating an interrupted call resumes its tuning.

    Parameters
    ----------
    out : str or Path
        The directory to write, which must be new.
    db : str or Path
        The warehouse.
    source : str or list of str, optional
        One source, or several to pool. By default the first that it has of physionet, mimic, eicu and site.
    task : {"early", "concurrent"}
        A risk for every hour, or cases at onset against matched controls.
    outcome : {"sepsis", "septic_shock"}
        Septic shock requires the early task, and MIMIC, eICU or an extract.
    recipe : str, classifier, Stack, Recipe or callable
        "best", "paper", your own model, a class or function that returns one, or "FILE.py:NAME".
    features, without : str or list of str
        Glob patterns of the features to include and to exclude, such as "lactate_*".
    alert_share : float, optional
        The alert rate to set the threshold for, as a fraction of hours. The default maximises utility.
    trials : int, optional
        Bayesian optimisation trials per base model. 0 skips tuning. The default is the recipe's.
    test_share : float
        The fraction of patients to hold out. With 0, the model is fitted to all, and cross-validated.
    seed : int
        Seeds the splits, the models and the bootstrap.
    across_hospitals : bool
        Whether to add leave-one-hospital-out validation.
    threads : int, optional
        The default is SEPSIS_THREADS, else every core.

    Returns
    -------
    Run
    """
    check_choice("task", task, Task)
    check_choice("outcome", outcome, Outcome)
    if outcome == "septic_shock" and task != "early":
        raise SepsisError(f"outcome='septic_shock' requires task='early' (--task early); got task={task!r}.")
    check_alert_share(alert_share, task)
    if not 0 <= test_share < 1:
        raise SepsisError(f"test_share must be at least 0 and below 1; got {test_share}.")
    if trials is not None and trials < 0:
        raise SepsisError(f"trials must be at least 0; got {trials}.")
    recipe_name, resolved = resolve_recipe(recipe, task, seed)
    check_storable(resolved.stack)
    trials = resolved.trials if trials is None else trials
    features, without = _list_patterns(features), _list_patterns(without)

    with (
        open_sources(db, source, outcome) as dataset,
        create_output_directory(Path(out)) as output,
        limit_threads(threads),
    ):
        names = select_features(dataset, resolved, features, without)
        rows = dataset.read_rows(task)
        part = splits.train_test_split_by_patient(rows, test_share, seed, outcome)
        options = {
            "source": dataset.source,
            "task": task,
            "outcome": outcome,
            "recipe": recipe_name,
            "features": features,
            "without": without,
            "test_share": test_share,
            "seed": seed,
        }
        manifest = _create_manifest(dataset, rows, options)
        feature_sql = dataset.build_feature_sql(resolved.feature_model)
        # Checkpoints are reused for the same data, features and models, whatever the number of trials.
        checkpoints = CheckpointCache(
            output.checkpoint_directory, manifest, feature_sql, resolved.stack.get_params()
        )
        options |= {"trials": trials, "alert_share": alert_share, "across_hospitals": across_hospitals}
        spare_controls = None
        if task == "concurrent" and resolved.uses_spare_controls and dataset.has_mart("spare_controls"):
            spare_controls = SpareControls.from_dataset(dataset, rows)
        trainer = Trainer(dataset, resolved, trials, seed, checkpoints, names, spare_controls, alert_share)
        trainer = trainer.drop_biased_features(rows)

        if test_share:
            result = trainer.fit_with_holdout(rows, part == 1)
            test_masks, training = [part == 1], part == 0
            part_name = np.where(part == 1, "test", "training")
        else:
            result = trainer.cross_validate(rows, part)
            test_masks, training = [part == number for number in np.unique(part)], np.full(len(rows), True)
            part_name = splits.get_fold_names(part)

        with step("Evaluating"):
            baselines = read_baseline_scores(dataset, rows)
            held_out_baselines = hold_out_baselines(rows, baselines, test_masks)
            metrics = evaluate_predictions(result.held_out, held_out_baselines, dataset.stays, seed)
            thresholds = find_baseline_thresholds(rows[training], baselines[training])
            metrics |= {
                "evaluated_on": "test patients" if test_share else f"{splits.FOLD_COUNT} folds by patient",
                "is_synthetic": dataset.is_synthetic,
                "threshold": result.stack.threshold_,
                "baseline_thresholds": thresholds.to_dict(),
            }
        metrics["across_hospitals"] = validate_across_hospitals(trainer, rows) if across_hospitals else []
        metrics["across_sources"] = validate_across_sources(trainer, rows)
        calibrator, predictions = trainer.calibrator, result.held_out.to_predictions()
        manifest |= {
            "settings": result.search.best_hyperparameters,
            "challenge": result.challenge and asdict(result.challenge),
            "learnt_record_length": calibrator.has_truncation(rows) and not calibrator.is_correcting(rows),
        }

        split = _list_split_stays(rows.assign(part=part_name), trainer)
        fitted = FittedPatients.from_split(split, dataset, manifest["data"])
        background = select_background_rows(predictions)
        run = Run(
            path=Path(out),
            manifest=convert_to_json(manifest),
            metrics=convert_to_json(metrics),
            stack=result.stack,
            feature_sql=feature_sql,
            cleaning_sql=dataset.build_cleaning_sql(),
            feature_dictionary=dataset.read_table(resolved.dictionary_model),
            trials=result.search.trials,
            patient_tables={
                "split": split,
                "predictions": predictions,
                "background": dataset.read_features(resolved.feature_model, background, trainer.features),
                "patient_signatures": fitted.stays,
            },
            fitted_datasets=fitted.datasets,
        )
        run.write(output.files)
    return run


def _list_patterns(patterns: str | Sequence[str] | None) -> list[str]:
    return [patterns] if isinstance(patterns, str) else list(patterns or ())


def _list_split_stays(rows: pd.DataFrame, trainer: Trainer) -> pd.DataFrame:
    """Return each stay's `part`, including the patients who are only spare controls."""
    if trainer.spare_controls:
        spares = trainer.spare_controls.rows.query("not is_in_task")
        rows = pd.concat([rows, spares.assign(part="spare controls")], ignore_index=True)
    return rows[["stay_id", "patient_id", "part"]].drop_duplicates("stay_id")


def _create_manifest(
    dataset: WarehouseDataset, rows: pd.DataFrame, options: dict[str, Any]
) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "options": options,
        "data": dataset.describe(rows) | count_outcomes(rows),
        "libraries": {
            "python": platform.python_version(),
            "xgboost": xgboost.__version__,
            **{name: version(name) for name in _LIBRARIES},
        },
    }


if __name__ == "__main__":
    from sepsis_warehouse.cli import create_app, run_app
    from sepsis_warehouse.cli.train import train_command

    app = create_app()
    app.command()(train_command)
    run_app(app)
