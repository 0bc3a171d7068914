"""The patients that a run was trained or adapted on, and how to find them in another warehouse."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.pooled import group_by_source
from sepsis_warehouse.modelling.overlap.matching import match_keys, match_signatures
from sepsis_warehouse.modelling.overlap.signatures import Signatures, compute_signatures, read_stays
from sepsis_warehouse.modelling.overlap.sketch import (
    OVERLAP_Z_SCORE,
    SKETCH_VARIABLES,
    build_sketch,
    compute_overlap_z_score,
    select_tokens,
)
from sepsis_warehouse.runs.migrations import get_origin, is_same_release, match_unsigned_stays

_UNIDENTIFIED_CAUTION = (
    "This run has no patient-level files for some data that it was fitted to, so no training patient "
    "could be excluded. If any of them is among these patients, the metrics are optimistic."
)
_UNSIGNED_CAUTION = (
    "An earlier release fitted this run, and none of its patients was found here. It cannot recognise "
    "patients whose ids and first vital signs have both changed. If they may be in this data, train again."
)


@dataclass(frozen=True)
class Overlap:
    """The text ids of a warehouse's patients that a run was fitted to, and a caution if there may be more."""

    patient_ids: set[str]
    caution: str | None


@dataclass(frozen=True)
class FittedPatients:
    """`datasets` has the origin and `sketch` of each source that the run was fitted to, and no patient data.

    `stays` is patient data: `read_stays` with `signatures` and a `dataset_index`. It lacks the datasets whose
    files were removed. A dataset of an earlier release has no sketch, and the columns that migrations gives.
    """

    datasets: list[dict[str, Any]]
    stays: pd.DataFrame

    @classmethod
    def from_split(
        cls, split: pd.DataFrame, dataset: WarehouseDataset, data: dict[str, Any], first_index: int = 0
    ) -> Self:
        """Every stay of the patients of `split` who are not for testing. `data` is the manifest's."""
        datasets: list[dict[str, Any]] = []
        tables = []
        for part, _, part_split in group_by_source(dataset, split[split["part"] != "test"]):
            stays = read_stays(part)
            patient_ids = stays.loc[stays["stay_id"].isin(part_split["stay_id"].astype("str")), "patient_id"]
            stays = stays[stays["patient_id"].isin(patient_ids)]
            signatures, sketch = _sign_stays(part, stays)
            tables.append(stays.assign(signatures=signatures, dataset_index=first_index + len(datasets)))
            datasets.append(get_origin(data.get("sources", {}).get(part.source, data)) | {"sketch": sketch})
        return cls(datasets, pd.concat(tables, ignore_index=True))

    def find_overlap(self, dataset: WarehouseDataset, rows: pd.DataFrame, data: dict[str, Any]) -> Overlap:
        """`rows` and `data` are the warehouse's. Raises SepsisError for an overlap that it cannot locate."""
        stays, caution = read_stays(dataset), None
        is_matched = pd.Series(False, stays.index)
        by_dataset = dict(iter(self.stays.groupby("dataset_index")))
        for index, fitted in by_dataset.items():
            origin = self.datasets[int(str(index))]
            if origin["sketch"] is None:
                matched = match_unsigned_stays(origin, fitted, stays, dataset, rows, data)
                if not len(matched) and origin["release"] == data["release"]:
                    caution = _UNSIGNED_CAUTION
            else:
                by_values = match_signatures(fitted, compute_signatures(dataset, stays))
                matched = np.union1d(by_values, match_keys(fitted, stays))
            is_matched |= stays.index.isin(matched)
        patient_ids = set(stays.loc[is_matched, "patient_id"])
        for index, origin in enumerate(self.datasets):
            if index not in by_dataset:
                _check_no_overlap(origin, dataset, stays[~stays["patient_id"].isin(patient_ids)], data)
                caution = _UNIDENTIFIED_CAUTION
        return Overlap(patient_ids, caution)


def _sign_stays(dataset: WarehouseDataset, stays: pd.DataFrame) -> tuple[list[np.ndarray], list[int]]:
    """Each stay's signatures, and the sketch of all of them, from one pass over the values."""
    samples = []

    def collect_samples() -> Iterator[Signatures]:
        for series in compute_signatures(dataset, stays):
            samples.append(series.sample_signatures())
            yield series

    sketch = build_sketch(select_tokens(collect_samples()))
    table = pd.concat(samples).drop_duplicates().sort_values(["stay_index", "signature"])
    starts = np.searchsorted(table["stay_index"], stays.index[1:])
    return np.split(table["signature"].to_numpy(), starts), sketch


def _check_no_overlap(
    origin: dict[str, Any], dataset: WarehouseDataset, stays: pd.DataFrame, data: dict[str, Any]
) -> None:
    if origin["fingerprint"] == data["fingerprint"]:
        reason = "it is the data that the run was fitted to"
    elif origin["sketch"] is None:
        if not is_same_release(origin, data):
            return
        reason = f"the run was fitted to the same release, {origin['release']}"
    else:
        tokens = select_tokens(compute_signatures(dataset, stays, SKETCH_VARIABLES))
        if compute_overlap_z_score(origin["sketch"], tokens) < OVERLAP_Z_SCORE:
            return
        reason = "it shares patients with the data that the run was fitted to"
    raise SepsisError(
        f"Cannot evaluate the run on {dataset.source}: {reason}. The run was exported or its patient-level "
        "files were removed, so training patients cannot be excluded. Use the original run, or other data."
    )
