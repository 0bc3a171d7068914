"""Converts between the ids of a pooled dataset, such as `mimic:200287`, and those of its sources."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sepsis_warehouse.modelling.data.feature_batches import FeatureBatches

if TYPE_CHECKING:
    from sepsis_warehouse.modelling.data.dataset import WarehouseDataset


# The separators between pooled sources, and between a source and an id.
SOURCE_SEPARATOR, ID_SEPARATOR = "+", ":"
UNKNOWN_HOSPITAL = "unknown"
type TableReader = Callable[[WarehouseDataset], pd.DataFrame]


def _prefix_ids(table: pd.DataFrame, source: str) -> pd.DataFrame:
    ids = {name: table[name].astype("str") for name in ("stay_id", "patient_id", "hospital") if name in table}
    if "hospital" in ids:
        ids["hospital"] = ids["hospital"].replace(UNKNOWN_HOSPITAL, np.nan)
    return table.assign(
        **{name: source + ID_SEPARATOR + values for name, values in ids.items()}, source=source
    )


def concatenate_sources(dataset: WarehouseDataset, read: TableReader) -> pd.DataFrame:
    """Concatenate `read(part)` of each part, under the dataset's ids. Pooled rows gain a `source`."""
    if not dataset.is_pooled:
        return read(dataset)
    return pd.concat([_prefix_ids(read(part), part.source) for part in dataset.parts], ignore_index=True)


def read_all_sources(dataset: WarehouseDataset, read: TableReader) -> pd.DataFrame:
    """`concatenate_sources` without the column `source`."""
    table = concatenate_sources(dataset, read)
    return table.drop(columns="source") if dataset.is_pooled else table


def group_by_source(
    dataset: WarehouseDataset, rows: pd.DataFrame
) -> Iterator[tuple[WarehouseDataset, np.ndarray, pd.DataFrame]]:
    """Yield each part that has some of `rows`, their indices, and those rows under the part's stay ids."""
    if not dataset.is_pooled:
        yield dataset, np.arange(len(rows)), rows
        return
    for part in dataset.parts:
        prefix = part.source + ID_SEPARATOR
        if len(indices := np.flatnonzero(rows["stay_id"].str.startswith(prefix))):
            part_rows = rows.iloc[indices]
            stay_ids = part_rows["stay_id"].str.removeprefix(prefix).astype(part.stays["stay_id"].dtype)
            yield part, indices, part_rows.assign(stay_id=stay_ids)


def read_batches_by_source(
    dataset: WarehouseDataset,
    rows: pd.DataFrame,
    read: Callable[[WarehouseDataset, pd.DataFrame], FeatureBatches],
) -> FeatureBatches:
    for part, indices, part_rows in group_by_source(dataset, rows):
        for batch_indices, features in read(part, part_rows):
            yield indices[batch_indices], features


def get_data_by_source(source: str, data: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Split a manifest's `data` by source, whether or not it is pooled."""
    return data.get("sources", {source: data})
