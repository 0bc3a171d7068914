"""From the challenge's files to cleaned hourly observations."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.inputs import Inputs
from benchmarks.measuring import Job, Measurement, attach_result, create_python_side, measure_command
from benchmarks.with_pandas import clean_records


def compute_digest(observations: pd.DataFrame) -> pd.DataFrame:
    return observations.drop(columns="stay_id").astype(float).agg(["count", "sum"])


def read_stored_digest(db: Path) -> pd.DataFrame:
    with duckdb.connect(db, read_only=True) as connection:
        return compute_digest(connection.sql("from physionet.observations_hourly").df())


def measure_build(inputs: Inputs) -> Measurement:
    db = inputs.clear_path("observations.duckdb")
    measured = measure_command("build", "--only", "labels", "--physionet", inputs.challenge, "--db", db)
    return attach_result(measured, read_stored_digest, db)


def prepare_concatenated_read(inputs: Inputs) -> Callable[[], Any]:
    def work() -> Any:
        files = sorted(inputs.challenge.rglob("*.psv"))
        heads, _, bodies = zip(*(file.read_bytes().partition(b"\n") for file in files), strict=True)
        names = heads[0].decode().strip().split("|")
        raw = pyarrow.csv.read_csv(
            pa.BufferReader(b"".join(bodies)),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter="|"),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float64())),
        ).to_pandas()
        stays = np.repeat(np.arange(len(files)), [body.count(b"\n") for body in bodies])
        raw["Patient_ID"] = pd.Categorical.from_codes(stays, [file.stem for file in files])
        observations = clean_records(raw)
        return lambda: compute_digest(observations)

    return work


def compare_values(ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
    pd.testing.assert_frame_equal(ours, theirs, check_like=True, rtol=1e-9)
    return f"Every variable has the same count and sum over {ours.loc['count', 'hour']:,.0f} rows."


JOBS = {
    "challenge": Job(
        {"--only labels": measure_build, "joined bytes": create_python_side(prepare_concatenated_read)},
        compare_values,
        measure_build,
    )
}
