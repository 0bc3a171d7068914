"""The description and fingerprint of a dataset, which a run stores in its manifest."""

import hashlib
from typing import TYPE_CHECKING, Any

import pandas as pd

from sepsis_warehouse.common.resources import read_project_variables
from sepsis_warehouse.modelling.data import format_query
from sepsis_warehouse.modelling.data.pooled import SOURCE_SEPARATOR, group_by_source
from sepsis_warehouse.warehouse.migrations import read_stored_options

if TYPE_CHECKING:
    from sepsis_warehouse.modelling.data.dataset import WarehouseDataset


def describe_dataset(dataset: WarehouseDataset, rows: pd.DataFrame) -> dict[str, Any]:
    """Return a manifest's `data`. That of a pooled dataset has each part's description in `sources`."""
    description = {
        "release": dataset.release,
        "fingerprint": compute_fingerprint(dataset, rows),
        "is_synthetic": dataset.is_synthetic,
        "variables": dataset.variables,
        "measured": dataset.measured_variables,
    }
    if not dataset.is_pooled:
        return description | {"sepsis3_options": read_sepsis3_options(dataset)}
    sources = {part.source: part.describe(part_rows) for part, _, part_rows in group_by_source(dataset, rows)}
    release = SOURCE_SEPARATOR.join(data["release"] for data in sources.values())
    return description | {"release": release, "sepsis3_options": {}, "sources": sources}


def read_sepsis3_options(dataset: WarehouseDataset) -> dict[str, str]:
    """Hourly files have no options. An option on which two releases differ has both values."""
    stored = read_stored_options(dataset.connection)
    releases = [stored[release] for release in dataset.release.split(SOURCE_SEPARATOR) if release in stored]
    names = [name for options in releases for name in options]
    return {name: " and ".join(dict.fromkeys(options[name] for options in releases)) for name in names}


def read_changed_options(dataset: WarehouseDataset) -> dict[str, str]:
    """Read the Sepsis-3 options that differ from the source's defaults."""
    project = read_project_variables()
    defaults = {name: rule["default"] for name, rule in project["sepsis_options"].items()}
    defaults |= project["sepsis_schemas"][dataset.schema].get("defaults", {})
    options = sorted(read_sepsis3_options(dataset).items())
    return {name: value for name, value in options if value != str(defaults.get(name)).lower()}


def compute_fingerprint(dataset: WarehouseDataset, rows: pd.DataFrame) -> str:
    """Return a platform-independent digest of `rows`, their labels and every stay's measurements."""
    if dataset.is_pooled:
        digests = (compute_fingerprint(part, subset) for part, _, subset in group_by_source(dataset, rows))
        return hashlib.sha256("".join(digests).encode()).hexdigest()
    total = " + ".join(
        f'sum(coalesce(cast("{name}" as decimal(18, 4)), -1) * (hour + 1)) * {number}'
        for number, name in enumerate(dataset.variables, start=1)
    )
    observations = dataset.get_relation("observations_hourly")
    query = format_query("observations_digest", total=total, observations=observations)
    [(digest,)] = dataset.connection.execute(query).fetchall()
    return hashlib.sha256(
        digest.encode() + rows[["hour", "label"]].to_numpy(dtype="<i4").tobytes()
    ).hexdigest()
