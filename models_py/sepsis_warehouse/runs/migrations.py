"""Migrates runs of the legacy formats 1 and 2 in memory. Their directories are not modified."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sepsis_warehouse.ingest.registry import SOURCES
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.pooled import ID_SEPARATOR, SOURCE_SEPARATOR, get_data_by_source
from sepsis_warehouse.modelling.estimators.mlp import DropoutMLPClassifier
from sepsis_warehouse.modelling.evaluation.truncation_bias import NO_HOUR_EFFECT, ChallengeScore
from sepsis_warehouse.modelling.overlap.matching import is_above_chance, pair_by_id
from sepsis_warehouse.modelling.stack import Stack

FORMAT_VERSION = 3
READABLE_VERSIONS = (1, 2, FORMAT_VERSION)
_MODELLING = "sepsis_warehouse.modelling."
# The classes that formats 1 and 2 name, under that package.
_RENAMED_CLASSES = {
    "blender.Blender": "estimators.meta_learner.MetaLearner",
    "imputer.MedianImputer": "estimators.imputer.MedianImputer",
    "recipes.network.Network": "estimators.mlp.DropoutMLPClassifier",
    "selection.ForestSelector": "estimators.feature_selection.ForestSelector",
}
# Their attributes, by current class. Boosters are numbered in the sorted order of the attributes that hold
# them, which a rename must preserve.
_RENAMED_ATTRIBUTES = {
    f"{_MODELLING}stack.Stack": {"members_": "named_estimators_", "blender_": "meta_learner_"},
    f"{_MODELLING}estimators.mlp.DropoutMLPClassifier": {
        "lowest_": "lower_",
        "highest_": "upper_",
        "step_cuts_": "step_thresholds_",
        "step_shares_": "step_means_",
    },
}
_ORIGIN = ("release", "is_synthetic", "fingerprint")


def migrate_manifest(manifest: dict[str, Any], metrics: dict[str, Any]) -> dict[str, Any]:
    if manifest["format_version"] > 1:
        return manifest | {"format_version": FORMAT_VERSION}
    # Format 1 did not correct truncation bias, so its risk is already the challenge's score.
    source = manifest.get("trained_on", manifest["options"])["source"]
    has_hour = (source, manifest["options"]["task"]) == ("physionet", "early")
    return manifest | {
        "format_version": FORMAT_VERSION,
        "learnt_record_length": has_hour,
        "challenge": asdict(ChallengeScore(NO_HOUR_EFFECT, metrics["threshold"])) if has_hour else None,
    }


def has_current_metrics(metrics: dict[str, Any]) -> bool:
    """Format 1 lacks some. They need the warehouse, so a report computes them from the saved predictions."""
    return "same_share" in metrics


def read_migrated_archive(path: Path) -> bytes:
    """Return the skops file at `path` with current class and attribute names in its schema.

    The result is untrusted: skops audits these bytes, and so every renamed type, before it loads them.
    """

    def rename_node(node: dict[str, Any]) -> dict[str, Any]:
        name = f"{node.get('__module__')}.{node.get('__class__')}"
        if name.startswith(_MODELLING) and (renamed := _RENAMED_CLASSES.get(name.removeprefix(_MODELLING))):
            name = _MODELLING + renamed
            node["__module__"], node["__class__"] = name.rsplit(".", 1)
        # A repeated object is stored as a reference, with no content.
        if (attributes := _RENAMED_ATTRIBUTES.get(name)) and "content" in node:
            state = node["content"]
            state["content"] = {attributes.get(key, key): value for key, value in state["content"].items()}
        return node

    buffer = io.BytesIO()
    with zipfile.ZipFile(path) as stored, zipfile.ZipFile(buffer, "w") as migrated:
        for name in stored.namelist():
            content = stored.read(name)
            if name == "schema.json":
                content = json.dumps(json.loads(content, object_hook=rename_node)).encode()
            migrated.writestr(name, content)
    return buffer.getvalue()


def migrate_stack(stack: Stack) -> Stack:
    """Format 1's MLP had a fixed weight decay and no feature weights."""
    for model in (*stack.get_base_models().values(), *stack.named_estimators_.values()):
        if isinstance(model, DropoutMLPClassifier) and not hasattr(model, "weight_decay"):
            model.weight_decay, model.feature_weights = 0.05, None
    return stack


def get_origin(data: dict[str, Any]) -> dict[str, Any]:
    """What identifies a dataset, from its description in a manifest."""
    return {key: data[key] for key in _ORIGIN}


def is_same_release(origin: dict[str, Any], data: dict[str, Any]) -> bool:
    """Whether both come from one published release, in which an id is one patient."""
    published = set(data["release"].split(SOURCE_SEPARATOR)) - {
        source.own_release for source in SOURCES.values()
    }
    is_shared = bool(published.intersection(origin["release"].split(SOURCE_SEPARATOR)))
    return is_shared and origin["is_synthetic"] == data["is_synthetic"]


def read_unsigned_stays(
    manifest: dict[str, Any], tables: Mapping[str, pd.DataFrame]
) -> tuple[list[dict[str, Any]], pd.DataFrame]:
    """The fields of `FittedPatients` for a run from before signatures.

    Each row has `patient_id`, `is_fitted`, any `record_digest`, and the `last_hour` of an evaluated patient.
    """
    evaluated_on = {"source": manifest["options"]["source"], "data": manifest["data"]}
    uses = [manifest.get("trained_on", evaluated_on), manifest.get("adapted_on")]
    origins = [
        get_origin(data)
        for use in filter(None, uses)
        for data in get_data_by_source(use["source"], use["data"]).values()
    ]
    parts = [pd.DataFrame(columns=[*_ORIGIN, "patient_id", "is_fitted"])]
    if "earlier_patients" in tables:
        parts.append(tables["earlier_patients"].assign(is_fitted=True))
    if "split" in tables:
        split = tables["split"].assign(is_fitted=tables["split"]["part"] != "test")
        if "predictions" in tables:
            last_hours = tables["predictions"].groupby("patient_id")["hour"].max()
            split["last_hour"] = split["patient_id"].map(last_hours)
        for name, data in get_data_by_source(evaluated_on["source"], evaluated_on["data"]).items():
            prefix = name + ID_SEPARATOR if "sources" in evaluated_on["data"] else ""
            ids = split["patient_id"].astype("str")
            rows = split.assign(patient_id=ids.str.removeprefix(prefix), **get_origin(data))
            parts.append(rows[ids.str.startswith(prefix)])
    stays = pd.concat(parts, ignore_index=True)
    datasets = pd.concat([pd.DataFrame(origins), stays[list(_ORIGIN)]]).drop_duplicates("fingerprint")
    stays["dataset_index"] = pd.Index(datasets["fingerprint"]).get_indexer(pd.Index(stays["fingerprint"]))
    types = {"patient_id": "str", "is_fitted": "boolean", "record_digest": "str", "last_hour": float}
    records = datasets.rename(columns=str).to_dict("records")
    stays = stays.reindex(columns=["dataset_index", *types]).astype(types)
    return [get_origin(record) | {"sketch": None} for record in records], stays


def match_unsigned_stays(
    origin: dict[str, Any],
    fitted: pd.DataFrame,
    stays: pd.DataFrame,
    dataset: WarehouseDataset,
    rows: pd.DataFrame,
    data: dict[str, Any],
) -> np.ndarray:
    """The index of each of `stays` that has the digest of a fitted stay, or the id of a fitted patient.

    Ids count if they are shown to be the same: by the release, the digests, or where the records end.
    """
    is_fitted, has_digests = fitted["is_fitted"].astype(bool), fitted["record_digest"].notna().any()
    digests = stays["stay_id"].map(_compute_record_digests(dataset) if has_digests else {})
    last_hours = stays["patient_id"].map(rows.groupby(rows["patient_id"].astype("str"))["hour"].max())
    pairs = pair_by_id(stays["patient_id"], fitted["patient_id"])

    def is_in_agreement(left: pd.Series, right: pd.Series) -> bool:
        both = pairs.assign(
            left=pairs["stay_index"].map(left), right=pairs["fitted_index"].map(right)
        ).dropna()
        is_agreeing = (both["left"] == both["right"]).groupby(both["key"]).any()
        chance_rate = (left.value_counts(normalize=True) * right.value_counts(normalize=True)).sum()
        # All shared ids then count, which one or two agreements are too few to justify.
        return is_agreeing.sum() >= 3 and is_above_chance(is_agreeing, chance_rate)

    has_same_ids = (
        origin["fingerprint"] == data["fingerprint"]
        or (is_same_release(origin, data) and not has_digests)
        or (has_digests and is_in_agreement(digests, fitted["record_digest"]))
        or is_in_agreement(last_hours, fitted["last_hour"])
    )
    by_id = pairs.loc[pairs["fitted_index"].map(is_fitted).astype(bool) & has_same_ids, "stay_index"]
    return np.union1d(by_id, stays.index[digests.isin(fitted.loc[is_fitted, "record_digest"].dropna())])


def _compute_record_digests(dataset: WarehouseDataset) -> pd.Series:
    template = Path(__file__).with_name("record_digests.sql").read_text(encoding="utf-8")
    query = template.format(observations=dataset.get_relation("observations_hourly"))
    return dataset.connection.execute(query).df().set_index("text_id")["record_digest"]
