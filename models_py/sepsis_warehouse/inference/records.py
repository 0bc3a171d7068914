"""Hourly records to score, from files or a DataFrame, and the warehouse SQL that cleans them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sepsis_warehouse.ingest.hourly.reading import read_challenge, read_table_records
from sepsis_warehouse.modelling.data.feature_queries import build_cleaning_sql
from sepsis_warehouse.modelling.data.sandbox import run_sandboxed
from sepsis_warehouse.runs import Run
from sepsis_warehouse.warehouse.compiling import open_empty_warehouse


@dataclass(frozen=True)
class Records:
    """`table` has the columns of `read_challenge`."""

    table: pa.Table
    cleaning_sql: str

    @cached_property
    def keys(self) -> pd.DataFrame:
        """Each row's `file_name`, `stay_id` and `hour`."""
        names, hour = self.table.select(["file_name", "stay_id"]), self.table["ICULOS"].cast(pa.int32())
        return names.append_column("hour", hour).to_pandas()

    def clean_rows(self, indices: np.ndarray) -> pa.Table:
        """Return the rows at `indices`, which must cover whole stays, as rows of observations_hourly."""
        return run_sandboxed(self.cleaning_sql, records=self.table.take(indices))


def read_records(run: Run, records: str | Path | pd.DataFrame, units: Mapping[str, str] | None) -> Records:
    table = (
        read_frame(records, units)
        if isinstance(records, pd.DataFrame)
        else read_challenge(records, units=units)
    )
    return Records(table, run.cleaning_sql or _compile_cleaning_sql())


def read_frame(frame: pd.DataFrame, units: Mapping[str, str] | None = None) -> pa.Table:
    """Named index levels become columns. A non-numeric column becomes text, to be typed as in a file."""
    if any(name not in (None, *frame.columns) for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [each if each.dtype.kind in "fiu" else each.astype("str") for _, each in frame.items()]
    return read_table_records(pa.table(list(map(pa.array, columns)), list(map(str, frame))), units=units)


@cache
def _compile_cleaning_sql() -> str:
    """Run dbt on no data, for a run that was not trained on hourly files and so has no `cleaning_sql`."""
    with open_empty_warehouse(["physionet"]) as connection:
        return build_cleaning_sql(connection, "physionet")
