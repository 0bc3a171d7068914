"""Runs a feature query for the requested rows, one batch of stays at a time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.sandbox import run_sandboxed

# Indices into the requested rows, and the features of those rows.
FeatureBatches = Iterator[tuple[np.ndarray, pd.DataFrame]]
ROWS_PER_BATCH = 100_000


def convert_features(
    table: pa.Table | pa.RecordBatch, names: list[str], indices: np.ndarray | None = None
) -> pd.DataFrame:
    """Return the columns `names` as one float32 block, with NaN for NULL. `indices` selects the rows."""
    block = np.empty((len(names), table.num_rows if indices is None else len(indices)), dtype=np.float32)
    columns = dict(zip(table.schema.names, table.columns, strict=True))
    for index, name in enumerate(names):
        values = columns[name].to_numpy(zero_copy_only=False)
        block[index] = values if indices is None else values[indices]
    return pd.DataFrame(block.T, columns=names, copy=False)


def concatenate_batches(batches: FeatureBatches, rows: pd.DataFrame) -> pd.DataFrame:
    """Join batches in the order, and on the index, of the requested `rows`."""
    block, columns = np.empty((0, 0)), pd.Index([])
    for indices, frame in batches:
        values = frame.to_numpy()
        if not block.size:
            block, columns = np.full((len(rows), values.shape[1]), np.nan, dtype=values.dtype), frame.columns
        block[indices] = values
    return pd.DataFrame(block, index=rows.index, columns=columns, copy=False)


def add_null_columns(observations: pa.Table, variables: list[str]) -> pa.Table:
    """Add a NULL column for each of `variables` that `observations` lacks."""
    for name in set(variables).difference(observations.schema.names):
        observations = observations.append_column(name, pa.nulls(len(observations), pa.float64()))
    return observations


def compute_features(sql: str, names: list[str], observations: pa.Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Run the feature query `sql` for each of `rows` (`stay_id`, `hour`), in their order."""
    keys = ["stay_id", "hour"]
    requested = pa.Table.from_pandas(rows[keys], preserve_index=False).cast(observations.select(keys).schema)
    computed = run_sandboxed(sql, observations=observations, moments=requested.group_by(keys).aggregate([]))
    if missing := set(names).difference(computed.schema.names):
        raise SepsisError(f"The run's SQL does not compute the feature {min(missing)}.")
    computed_keys = pd.MultiIndex.from_frame(computed.select(keys).to_pandas())
    indices = computed_keys.get_indexer(pd.MultiIndex.from_frame(requested.to_pandas()))
    if (indices < 0).any():
        stay, hour = rows[keys].iloc[indices.argmin()]
        raise SepsisError(f"Stay {stay} has no hour {hour}.")
    return convert_features(computed, names, indices)


def split_stay_batches(stay_ids: pd.Series) -> list[np.ndarray]:
    """Split row indices into batches of whole stays, of about ROWS_PER_BATCH rows, to bound memory."""
    stay, _ = pd.factorize(stay_ids)
    batch = (np.bincount(stay).cumsum() // ROWS_PER_BATCH)[stay]
    return list(pd.Series(batch).groupby(batch).indices.values())
