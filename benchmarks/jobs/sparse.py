"""`predict` on a stay with a row every two days, against the same rows in successive hours."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.inputs import Inputs, make_run
from benchmarks.jobs.ward import read_ward_records, warm_up
from benchmarks.measuring import Job, create_python_side
from sepsis_warehouse import load_run, predict

ROWS = 1_800
CALLS = 5


def prepare_predict(hours_apart: int, inputs: Inputs) -> Callable[[], Any]:
    run, records = load_run(inputs.run), read_ward_records(inputs).head(ROWS)
    records = records.drop(columns="Patient_ID").assign(ICULOS=1 + hours_apart * np.arange(ROWS))
    return warm_up(lambda: predict(run, records, show=lambda _: None))


def compare_sizes(sparse: pd.DataFrame, dense: pd.DataFrame) -> str:
    assert len(sparse) == len(dense) == ROWS
    return f"Both give {ROWS:,} probabilities."


SIDES = {"sparse": partial(prepare_predict, 48), "dense": partial(prepare_predict, 1)}
JOBS = {
    "sparse": Job(
        {name: create_python_side(side, CALLS) for name, side in SIDES.items()}, compare_sizes, make_run
    )
}
