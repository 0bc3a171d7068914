"""Runs the study, from a warehouse to an output directory."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import pandas as pd

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.output_directory import create_output_directory
from sepsis_warehouse.ingest.registry import SourceName
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset, open_dataset
from sepsis_warehouse.modelling.data.splits import count_patients_by_outcome, has_enough_patients
from sepsis_warehouse.modelling.evaluation.breakdowns import count_outcomes
from sepsis_warehouse.modelling.recipes import load_recipe
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.studies.bayestack import ablations, scaling, tables
from sepsis_warehouse.studies.bayestack.experiment import Experiment, sample_patients
from sepsis_warehouse.studies.bayestack.explanations import StackExplainer
from sepsis_warehouse.studies.bayestack.leakage import evaluate_protocols
from sepsis_warehouse.studies.bayestack.page import render_study
from sepsis_warehouse.studies.bayestack.protocol import FULL, MIN_PATIENTS_PER_OUTCOME, QUICK, Budget
from sepsis_warehouse.studies.bayestack.results import BayeStackStudy


def run_study(
    out: str | Path,
    db: str | Path = "warehouse.duckdb",
    *,
    source: SourceName | None = None,
    quick: bool = False,
    seed: int = 0,
) -> BayeStackStudy:
    """Replicate the BayeStack paper: write its tables as CSV, study.json and report.html, but no model.

    Parameters
    ----------
    out : str or Path
        A new or empty output directory. Repeating an interrupted call resumes it.
    db : str or Path
        The warehouse.
    source : str, optional
        The source to study, such as "mimic". By default "physionet" if it is built.
    quick : bool
        Use fewer rows and smaller models.
    seed : int
        Random seed of the sample, the split and the models.

    Returns
    -------
    BayeStackStudy
        Its `tables` by file stem, and a `summary` of the main ones.
    """
    budget = QUICK if quick else FULL
    with open_dataset(db, source) as dataset, create_output_directory(Path(out)) as output, limit_threads():
        experiment = _create_experiment(dataset, budget, seed, output.checkpoint_directory)
        results = _compute_tables(experiment)
        data = (
            f"{'SYNTHETIC ' if dataset.is_synthetic else ''}{dataset.source} data{', quick' if quick else ''}"
        )
        matched = experiment.matched
        manifest = {
            "data": data,
            "is_synthetic": dataset.is_synthetic,
            "release": dataset.release,
            "is_quick": quick,
            "seed": seed,
            "budget": asdict(budget),
            "hourly_rows": count_outcomes(experiment.hourly_rows),
            "matched_rows": count_outcomes(matched.rows),
            "matched_test_rows": count_outcomes(matched.rows[matched.is_test]),
            "hourly_test_rows": count_outcomes(experiment.every_hour.rows[experiment.every_hour.is_test]),
        }
        study = BayeStackStudy(Path(out), manifest, results)
        study.write(output.files, render_study(study), "study.json", manifest, {"data": data})
    return study


def _compute_tables(experiment: Experiment) -> dict[str, pd.DataFrame]:
    tuned = experiment.fit_predict("tuned", experiment.create_tuned_stack(), experiment.matched)
    matched_metrics = tables.bootstrap_models(tuned, experiment.seed)
    hourly_metrics = tables.bootstrap_models(experiment.predict_hourly(), experiment.seed)
    timings = scaling.measure_training_times(experiment)
    measure_costs = partial(scaling.tabulate_costs, experiment, timings)
    return {
        "missing_shares": tables.compute_missing_rates(experiment),
        "table_3_classifier_pairs": tables.compare_classifier_pairs(experiment),
        "table_4_settings": tables.tabulate_hyperparameters(experiment),
        "table_5_performance": tables.tabulate_performance(matched_metrics),
        "table_5_every_hour": tables.tabulate_performance(hourly_metrics),
        "table_6_windows": ablations.ablate_windows(experiment),
        "table_7_balancing": ablations.ablate_balancing(experiment),
        "table_10_variables": ablations.ablate_variables(experiment),
        **StackExplainer(experiment).compute_tables(),
        "table_13_scaling": timings,
        "time_and_memory": experiment.checkpoints.get_or_compute("costs", measure_costs),
        "table_14_methods": tables.compare_published_methods(matched_metrics),
        "protocols": evaluate_protocols(experiment),
        "trials": experiment.search.trials,
    }


def _create_experiment(
    dataset: WarehouseDataset, budget: Budget, seed: int, checkpoint_directory: Path
) -> Experiment:
    hourly = sample_patients(dataset.read_rows("early"), budget.patients, seed)
    matched = dataset.read_rows("concurrent")
    matched = matched[matched["patient_id"].isin(hourly["patient_id"])]
    if not has_enough_patients(matched, MIN_PATIENTS_PER_OUTCOME):
        case_count, control_count = count_patients_by_outcome(matched)
        raise SepsisError(
            f"Too few patients for the study: expected {MIN_PATIENTS_PER_OUTCOME} with a known sepsis onset "
            f"and as many other controls; got {case_count} and {control_count}."
        )
    recipe = load_recipe("paper", "concurrent", seed)
    inputs = (
        dataset.compute_fingerprint(pd.concat([hourly, matched])),
        dataset.build_feature_sql(recipe.feature_model),
    )
    checkpoints = CheckpointCache(checkpoint_directory, *inputs, recipe.stack.get_params(), budget, seed)
    return Experiment(dataset, recipe, hourly, matched, budget, seed, checkpoints)
