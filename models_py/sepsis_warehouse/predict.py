"""Scores hourly records or a warehouse with a run, through the SQL that built its training features."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from sepsis_warehouse.common.callable_module import make_module_callable
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import console, step
from sepsis_warehouse.inference.prediction_files import check_destination, is_table_file, write_predictions
from sepsis_warehouse.inference.records import Records, read_records
from sepsis_warehouse.ingest.units import get_challenge_variables
from sepsis_warehouse.modelling.data.dataset import open_preferred_source
from sepsis_warehouse.modelling.data.feature_batches import split_stay_batches
from sepsis_warehouse.modelling.data.observations import read_observed_hours
from sepsis_warehouse.modelling.data.pooled import read_all_sources
from sepsis_warehouse.modelling.data.sandbox import SMALL_INPUT_ROWS
from sepsis_warehouse.modelling.evaluation.truncation_bias import CHALLENGE_NOTE
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.runs import Run, load_run
from sepsis_warehouse.warehouse.limits import get_thread_limit
from sepsis_warehouse.warehouse.summary import format_dropped_note


@make_module_callable
def predict(
    run: str | Path | Run,
    files: str | Path | pd.DataFrame | None = None,
    out: str | Path | None = None,
    *,
    db: str | Path | None = None,
    source: str | None = None,
    challenge: bool = False,
    latest: bool = False,
    units: Mapping[str, str] | None = None,
    show: Callable[[str], None] = console.print,
) -> pd.DataFrame:
    """Predict the risk for every hour of `files`, or of the warehouse `db`. Neither needs labels.

    Parameters
    ----------
    run : str, Path or Run
        The model.
    files : str, Path or DataFrame, optional
        A challenge-format file, a directory or zip of them, or a DataFrame with the same columns.
    out : str or Path, optional
        A .csv, .csv.gz or .parquet file for all predictions. Any other path is a directory, with one file per
        input file for the challenge's scorer.
    db, source : str, optional
        A warehouse to score instead of `files`, and its source, by default the run's if it has that.
    challenge : bool
        Whether to add the hour effect of the challenge's truncated records. Valid only for that data.
    latest : bool
        Whether to score only each stay's latest hour.
    units : mapping, optional
        The columns of `files` that are not in the challenge's units, such as {"Creatinine": "umol/L"}.
    show : callable
        Receives each note, such as the number of implausible values dropped.

    Returns
    -------
    DataFrame
        `stay_id`, `hour`, `probability` and `alert`, and `file_name` for files. For `files`,
        `attrs["dropped"]` counts the implausible values by column.
    """
    target = None if out is None else Path(out)
    threads = get_thread_limit()
    with limit_threads(threads) if threads else nullcontext():
        run = load_run(run)
        if challenge and not run.challenge:
            raise SepsisError(
                f"challenge requires a run of task='early' on hourly files; {run.path} is not one."
            )
        if target and (latest or (db is not None and files is None)) and not is_table_file(target):
            raise SepsisError(f"With latest or db, out must end in .csv, .csv.gz or .parquet; got {target}.")
        if db is not None and files is None and not units:
            predictions, notes = _score_warehouse(run, db, source, target, latest)
        elif files is not None and db is None and source is None:
            records = read_records(run, files, units)
            predictions, notes = _score_records(run, records, target, latest)
        else:
            raise SepsisError("Expected either files, with optional units, or db, with an optional source.")
        predictions["alert"] = predictions["probability"] >= run.stack.threshold_
        if challenge and run.challenge:
            scored = run.challenge.predict(predictions["probability"], predictions["hour"])
            predictions["probability"], predictions["alert"] = scored
        if target:
            write_predictions(predictions, target)
    caveat = CHALLENGE_NOTE if challenge else run.truncation_warning
    for note in filter(None, [*notes, run.definition_note, caveat]):
        show(note)
    if isinstance(files, pd.DataFrame) and len(files) == len(records.keys):
        predictions.index = files.index[predictions.index]
        del predictions["file_name"]
    elif latest:
        predictions.index = pd.RangeIndex(len(predictions))
    return predictions


def _select_latest_hours(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["hour"] == rows.groupby("stay_id")["hour"].transform("max")]


def _score_warehouse(
    run: Run, db: str | Path, source: str | None, out: Path | None, latest: bool
) -> tuple[pd.DataFrame, list[str | None]]:
    if out:
        check_destination(out, [])
    with open_preferred_source(db, source, run.options["source"]) as dataset, limit_threads():
        rows = read_all_sources(dataset, read_observed_hours)
        rows = _select_latest_hours(rows) if latest else rows
        probability = np.empty(len(rows))
        with step(f"Scoring {dataset.source}", len(rows)) as advance:
            for indices, features in run.read_feature_batches(dataset, rows):
                probability[indices] = run.stack.predict_proba(features)[:, 1]
                advance(len(indices))
        measured = [name for part in dataset.parts for name in part.measured_variables]
    return rows.assign(probability=probability), [format_missing_note(run.list_missing_variables(measured))]


def _score_records(
    run: Run, records: Records, out: Path | None, latest: bool
) -> tuple[pd.DataFrame, list[str | None]]:
    keys, dropped = records.keys, Counter[str]()
    if out:
        check_destination(out, keys["file_name"].unique())

    requested = _select_latest_hours(keys) if latest else keys
    probability = np.empty(len(keys))

    def score_batch(indices: np.ndarray) -> None:
        observations, raw = records.clean_rows(indices), records.table.take(indices)
        cleaned = set(observations.schema.names)
        for column, variable in get_challenge_variables().items():
            if variable in cleaned:
                dropped[column] += observations[variable].null_count - raw[column].null_count
        scored = indices[requested.index.get_indexer(pd.Index(indices)) >= 0]
        features = run.compute_features(observations, keys.iloc[scored])
        probability[scored] = run.stack.predict_proba(features)[:, 1]

    # Starting threads and a progress bar would take longer than scoring a few stays.
    if len(keys) < SMALL_INPUT_ROWS:
        score_batch(np.arange(len(keys)))
    else:
        with step("Scoring", len(keys)) as advance, limit_threads():
            for indices in split_stay_batches(keys["stay_id"]):
                score_batch(indices)
                advance(len(indices))
    predictions = requested.assign(probability=probability[requested.index])
    predictions.attrs["dropped"] = dict(+dropped)
    missing = run.list_missing_variables(get_challenge_variables().values())
    return predictions, [format_dropped_note(dict(+dropped)), format_missing_note(missing)]


def format_missing_note(variables: list[str] | None) -> str | None:
    return f"Never measured here, so missing for the model: {', '.join(variables)}." if variables else None
