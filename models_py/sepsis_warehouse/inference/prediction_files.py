"""Writes predictions as one table, or as a directory of files for the challenge's scorer."""

from collections.abc import Iterable
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sepsis_warehouse.common.atomic_writes import open_output, write_atomically, write_directory_atomically
from sepsis_warehouse.common.csv_export import write_csv
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.hourly.columns import PREDICTION_COLUMNS, SCORER_COLUMNS
from sepsis_warehouse.ingest.hourly.files import is_prediction_file
from sepsis_warehouse.ingest.readers.files import create_disk_file
from sepsis_warehouse.warehouse.database import DUCKDB_CONFIG

HEADER = ("|".join(SCORER_COLUMNS) + "\n").encode()


def is_table_file(out: Path) -> bool:
    return out.suffix.lower() in (".csv", ".gz", ".parquet") and not out.is_dir()


def check_destination(out: Path, file_names: Iterable[str]) -> None:
    """Raise SepsisError if writing to `out` would replace anything but earlier predictions."""
    if is_table_file(out):
        if out.name.lower().endswith((".psv.gz", ".tsv.gz", ".parquet.gz")):
            raise SepsisError(f"out must end in .csv.gz, .csv or .parquet; got {out}.")
        targets = [out]
    elif out.exists() and not out.is_dir():
        raise SepsisError(f"out must be a directory or end in .csv or .parquet; got the file {out}.")
    else:
        targets = [out / name for name in file_names] if out.exists() else []
    for target in targets:
        if target.exists() and not (target.is_file() and _is_replaceable(target)):
            raise SepsisError(f"{target} exists and holds no predictions. Choose another output path.")


def _is_replaceable(path: Path) -> bool:
    with path.open("rb") as file:
        # A file that is empty, or ends within the header, holds nothing to lose.
        return HEADER.startswith(file.read(len(HEADER))) or is_prediction_file(create_disk_file(str(path)))


def write_predictions(predictions: pd.DataFrame, out: Path) -> None:
    """A failure, such as a full disk, leaves `out` as it was."""
    if is_table_file(out):
        with write_atomically(out) as temporary_path:
            _write_table(
                pa.Table.from_pandas(predictions[PREDICTION_COLUMNS], preserve_index=False), temporary_path
            )
    else:
        with write_directory_atomically(out) as temporary_path:
            _write_challenge_files(predictions, temporary_path)


def _write_table(table: pa.Table, path: Path) -> None:
    if path.suffix.lower() == ".parquet":
        pq.write_table(table, path)
        return
    with duckdb.connect(config=DUCKDB_CONFIG | {"threads": 1}) as connection, open_output(path) as file:
        write_csv(connection.from_arrow(table), file)


def _write_challenge_files(predictions: pd.DataFrame, directory: Path) -> None:
    probability, alert = predictions["probability"].to_numpy(), predictions["alert"].to_numpy(np.int8)
    pairs = zip(probability.tolist(), alert.tolist(), strict=True)
    lines = np.array([f"{value:.9f}|{label}\n" for value, label in pairs], dtype=object)
    for name, indices in predictions.groupby("file_name").indices.items():
        path = directory / str(name)
        if "/" in str(name):
            path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".parquet":
            pq.write_table(pa.table([probability[indices], alert[indices]], SCORER_COLUMNS), path)
        else:
            with open_output(path) as file:
                file.write(HEADER + "".join(lines[indices]).encode())
