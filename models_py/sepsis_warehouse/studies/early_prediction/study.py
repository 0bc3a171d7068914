"""Runs the study, from a warehouse to an output directory."""

from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import xgboost

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.output_directory import create_output_directory
from sepsis_warehouse.common.progress import step
from sepsis_warehouse.ingest.registry import SourceName
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset, open_dataset
from sepsis_warehouse.modelling.data.provenance import read_changed_options, read_sepsis3_options
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.studies.early_prediction import tables
from sepsis_warehouse.studies.early_prediction.features import describe_features
from sepsis_warehouse.studies.early_prediction.grid import GridRunner
from sepsis_warehouse.studies.early_prediction.importance import explain_xgboost
from sepsis_warehouse.studies.early_prediction.page import render_study
from sepsis_warehouse.studies.early_prediction.protocol import (
    FULL,
    LOOK_BACK_TABLES,
    MAIN_SELECTOR,
    MAIN_WINDOW,
    QUICK,
    Effort,
)
from sepsis_warehouse.studies.early_prediction.results import EarlyPredictionStudy
from sepsis_warehouse.studies.early_prediction.samples import (
    draw_samples,
    read_bedside_scores,
    read_grid,
    select_feature_columns,
)

_LIBRARIES = ("sepsis-warehouse", "numpy", "scikit-learn", "imbalanced-learn")
# The models that the paper compares with SOFA and qSOFA.
_COMPARED_MODELS = ["XGBoost", "E1", "E5", "E6"]


def run_study(
    out: str | Path,
    db: str | Path = "warehouse.duckdb",
    *,
    source: SourceName | None = None,
    quick: bool = False,
    seed: int = 0,
    effort: Effort | None = None,
    threads: int | None = None,
) -> EarlyPredictionStudy:
    """Replicate the early-prediction paper: write its tables as CSV, manifest.json and report.html.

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
    effort : Effort, optional
        Sample and model sizes, in place of those that `quick` selects.
    threads : int, optional
        Number of parallel fits; by default, one per core. It does not change the result.

    Returns
    -------
    EarlyPredictionStudy
        Its `tables` by file stem, such as "table_7", its `best_model`, and its `notes`.
    """
    effort = effort or (QUICK if quick else FULL)
    with open_dataset(db, source) as dataset, step("Reading the look-backs"):
        rows = read_grid(dataset)
        samples = draw_samples(rows, effort.max_rows, seed)
        main = samples[MAIN_WINDOW]
        scores = read_bedside_scores(dataset, main.rows[main.rows["is_test"]])
        population = tables.describe_population(dataset, main)
        labels = describe_features(dataset, main.features.columns)
        manifest = _create_manifest(dataset, select_feature_columns(rows), labels, effort, seed)
    manifest["data"]["fingerprint"] = [sample.compute_fingerprint() for sample in samples.values()]

    with create_output_directory(Path(out)) as output, limit_threads(threads):
        runner = GridRunner(CheckpointCache(output.checkpoint_directory, manifest), effort, seed)
        out_of_fold, test_scores = runner.cross_validate(main), runner.predict_test_rows(samples)
        with step("Computing metrics and charts"):
            scorer = tables.Scorer(effort.resamples, seed)
            validated = out_of_fold.xs(MAIN_SELECTOR)
            table_6 = scorer.compare_selectors(main, out_of_fold)
            models = list(dict.fromkeys([*_COMPARED_MODELS, tables.find_best_model(table_6)]))
            compared = test_scores[MAIN_WINDOW][models].join(scores)
            explanation = explain_xgboost(main, labels["label"], effort, seed)
            by_look_back = scorer.compare_windows(samples, test_scores).groupby("look_back_hours")
            counts = pd.DataFrame(window._asdict() | sample.counts for window, sample in samples.items())
            study = EarlyPredictionStudy(
                Path(out),
                manifest,
                {
                    "samples": counts,
                    "table_1": population,
                    "table_6": table_6,
                    **{f"table_{n}": by_look_back.get_group(hours) for hours, n in LOOK_BACK_TABLES.items()},
                    "table_a1": explanation.selection,
                    "confusion_matrices": tables.compute_confusion_matrices(main.rows["label"], validated),
                    "roc_curves": tables.compute_roc_curves(main.rows["label"], validated),
                    "importances": explanation.importances,
                    "comparison": scorer.compare_with_scores(main, compared),
                },
            )
            page = render_study(study, main.rows["label"], validated, compared, explanation)
        metadata = manifest | {"notes": study.notes}
        marker_columns = {"is_synthetic": manifest["data"]["is_synthetic"]}
        study.write(output.files, page, "manifest.json", metadata, marker_columns, float_format="%.6g")
    return study


def _create_manifest(
    dataset: WarehouseDataset, features: pd.DataFrame, labels: pd.DataFrame, effort: Effort, seed: int
) -> dict[str, Any]:
    is_lacking = features.isna().all().groupby(labels["variable"], sort=False).all()
    return {
        "options": {
            "source": dataset.source,
            "seed": seed,
            "has_paper_sizes": effort == FULL,
            **asdict(effort),
        },
        "data": {
            "release": dataset.release,
            "has_whole_stays": dataset.has_events,
            "is_synthetic": dataset.is_synthetic,
            "lacking": list(is_lacking.index[is_lacking]),
            "sepsis3_options": read_sepsis3_options(dataset),
            # The grid always uses the first episode, whatever the option `episodes` says.
            "changed_options": {
                name: value for name, value in read_changed_options(dataset).items() if name != "episodes"
            },
        },
        "libraries": {name: version(name) for name in _LIBRARIES} | {"xgboost": xgboost.__version__},
    }
