"""The newest hour of every patient on a ward, from a DataFrame of their records, with the model loaded."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from benchmarks import with_pandas, with_polars
from benchmarks.inputs import Inputs, make_run
from benchmarks.measuring import Job, create_python_side
from sepsis_warehouse import load_run, predict

PATIENTS = 100
CALLS = 20


def read_ward_records(inputs: Inputs) -> pd.DataFrame:
    files = sorted(inputs.sample_files(PATIENTS), key=lambda file: file.stem)
    stays = (pd.read_csv(file, sep="|").assign(Patient_ID=file.stem) for file in files)
    return pd.concat(stays, ignore_index=True)


def warm_up(work: Callable[[], Any]) -> Callable[[], Any]:
    work()
    return work


def prepare_predict(inputs: Inputs) -> Callable[[], Any]:
    run, records = load_run(inputs.run), read_ward_records(inputs)
    return warm_up(lambda: predict(run, records, latest=True, show=lambda _: None)["probability"].to_numpy())


def prepare_pandas(inputs: Inputs) -> Callable[[], Any]:
    run, records = load_run(inputs.run), read_ward_records(inputs)
    names, dictionary = run.feature_names, run.feature_dictionary
    return warm_up(
        lambda: run.stack.predict_proba(with_pandas.compute_latest_features(records, dictionary)[names])[:, 1]
    )


def prepare_polars(inputs: Inputs) -> Callable[[], Any]:
    run, records = load_run(inputs.run), pl.from_pandas(read_ward_records(inputs))
    names, features = run.feature_names, with_polars.compile_feature_plan(run.feature_dictionary)
    return warm_up(
        lambda: run.stack.predict_proba(pd.DataFrame(features(records)[names].to_numpy(), columns=names))[
            :, 1
        ]
    )


def compare_probabilities(ours: np.ndarray, *others: np.ndarray) -> str:
    # A feature that rounds the other way can cross a tree's split.
    for theirs in others:
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
    return f"All {len(ours)} probabilities are within 0.001."


SIDES = {"predict": prepare_predict, "pandas": prepare_pandas, "Polars": prepare_polars}
JOBS = {
    "ward": Job(
        {name: create_python_side(side, CALLS) for name, side in SIDES.items()},
        compare_probabilities,
        make_run,
    )
}
