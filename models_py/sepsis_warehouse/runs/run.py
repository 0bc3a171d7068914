"""A trained run, in memory and as a directory."""

import json
import os
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sepsis_warehouse.common.choices import Outcome
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.feature_batches import (
    FeatureBatches,
    add_null_columns,
    compute_features,
    concatenate_batches,
)
from sepsis_warehouse.modelling.evaluation.truncation_bias import ChallengeScore, HourEffect
from sepsis_warehouse.modelling.stack import Stack
from sepsis_warehouse.runs import migrations
from sepsis_warehouse.runs.background import aggregate_background
from sepsis_warehouse.runs.label_definitions import SHOCK_NOTE, format_no_cultures_note
from sepsis_warehouse.runs.model_files import MODEL_FILE, load_stack, save_stack
from sepsis_warehouse.runs.patient_overlap import FittedPatients
from sepsis_warehouse.runs.training_rows import find_training_rows

MAX_RUN_BYTES = 8 * 2**30
# A run loads and predicts without any of these.
PATIENT_TABLES = ("split", "predictions", "background", "patient_signatures", "earlier_patients")
_DATASETS_FILE = "fitted_datasets.json"
VALIDATED = "another database"
_MANIFEST_KEYS = {"format_version", "options", "data", "libraries"}


@dataclass(frozen=True, repr=False)
class Run:
    """A fitted model with its evaluation, as `train`, `validate`, `adapt` and `load_run` return it.

    Attributes
    ----------
    path : Path
        The run's directory.
    manifest, metrics : dict
        The contents of manifest.json and metrics.json, which docs/training.md describes.
    stack : Stack
        The fitted model.
    feature_sql, cleaning_sql : str
        The queries that compute the features and clean hourly files. The second may be None.
    feature_dictionary : DataFrame
        Each `feature`, with its variable, clinical name and unit.
    trials : DataFrame
        Each tuning trial's `model`, `trial`, `is_random_start`, `auroc` and `settings` (JSON).
    """

    path: Path
    manifest: dict[str, Any]
    metrics: dict[str, Any]
    stack: Stack
    feature_sql: str
    cleaning_sql: str | None
    feature_dictionary: pd.DataFrame
    trials: pd.DataFrame
    # Those of PATIENT_TABLES that the run has.
    patient_tables: dict[str, pd.DataFrame]
    # `FittedPatients.datasets`. None for a run from before signatures.
    fitted_datasets: list[dict[str, Any]] | None
    aggregate_background: pd.DataFrame | None = None

    def __repr__(self) -> str:
        options, counts, models = (
            self.options,
            self.metrics["counts"],
            " + ".join(self.stack.named_estimators_),
        )
        labels = {"same_hour_auroc": "same-hour AUROC", "auroc": "AUROC", "utility": "utility"}
        values = {label: self.metrics.get(key) for key, label in labels.items()}
        metrics = (f"{label} {value:.3f}" for label, value in values.items() if value is not None)
        lines = [
            f"Run {str(self.path)!r}{' (SYNTHETIC DATA)' * self.is_synthetic}",
            f"{options['task']} task, {models} on {len(self.feature_names):,} features",
            f"{options['source']}, {self.metrics['evaluated_on']}: {counts['stays']:,} stays",
            ", ".join([*metrics, f"threshold {self.stack.threshold_:.3g}"]),
            self.definition_note,
        ]
        return "\n  ".join(filter(None, lines))

    @property
    def split(self) -> pd.DataFrame:
        """Each `stay_id` and `patient_id`, with its `part`: training, test, a fold or spare controls."""
        return self.get_patient_table("split")

    @property
    def predictions(self) -> pd.DataFrame:
        """Each held-out `stay_id` and `hour`: `label`, base models' probabilities, `stack` and `alert`."""
        return self.get_patient_table("predictions")

    @property
    def background(self) -> pd.DataFrame | None:
        """The features that a stay is explained against: patients' rows if it has them, else averages."""
        return self.patient_tables.get("background", self.aggregate_background)

    def get_patient_table(self, name: str) -> pd.DataFrame:
        if name not in self.patient_tables:
            raise SepsisError(
                f"This needs the patient-level file {name}.parquet, which {self.path} does not have: the "
                "run was exported or the file was removed. Use the original run, or evaluate this one on "
                "other patients with `sepsis validate` and use the result."
            )
        return self.patient_tables[name]

    def get_aggregate_background(self) -> pd.DataFrame | None:
        if self.patient_tables.keys() >= {"background", "predictions"}:
            return aggregate_background(self.patient_tables["background"], self.predictions)
        return self.aggregate_background

    def list_patient_files(self) -> list[str]:
        """The files of the run that hold ids or patients' rows. Those of a report are not included."""
        tables = [f"{name}.parquet" for name in PATIENT_TABLES if name in self.patient_tables]
        return [*tables, MODEL_FILE] if find_training_rows(self.stack) else tables

    @property
    def options(self) -> dict[str, Any]:
        """What `train` was asked for: source, task, recipe, trials, test_share and seed."""
        return self.manifest["options"]

    @property
    def outcome(self) -> Outcome:
        """Runs from before there was a choice predict sepsis."""
        return self.options.get("outcome", "sepsis")

    @property
    def outcome_name(self) -> str:
        return self.outcome.replace("_", " ")

    @property
    def trained_on(self) -> dict[str, Any]:
        """The `source` and `data` of training, which `validate` and `adapt` do not change."""
        return self.manifest.get("trained_on", self._evaluated_on)

    @property
    def _evaluated_on(self) -> dict[str, Any]:
        return {"source": self.options["source"], "data": self.manifest["data"]}

    @property
    def adapted_on(self) -> dict[str, Any] | None:
        """What `adapt` last used: `source`, `data`, `alert_share`, and whether the run `is_recalibrated`."""
        return self.manifest.get("adapted_on")

    @property
    def is_validation(self) -> bool:
        return self.metrics["evaluated_on"] == VALIDATED

    @property
    def has_outcomes(self) -> bool:
        """False for a run that was adapted to patients without labels, and so has no performance metrics."""
        return "positive_rows" in self.metrics["counts"]

    def require_outcomes(self) -> None:
        if not self.has_outcomes:
            raise SepsisError(
                f"{self.path} was adapted without labels, so it has no performance metrics. "
                "Compute them on labelled patients with `sepsis validate`."
            )

    @property
    def fitted_patients(self) -> FittedPatients:
        """The patients that the base models, the calibration or the threshold were fitted to."""
        if self.fitted_datasets is None:
            return FittedPatients(*migrations.read_unsigned_stays(self.manifest, self.patient_tables))
        tables = [self.patient_tables.get(name) for name in ("earlier_patients", "patient_signatures")]
        empty = pd.DataFrame({"dataset_index": pd.Series(dtype=int)})
        return FittedPatients(self.fitted_datasets, pd.concat([empty, *tables], ignore_index=True))

    @property
    def definition_note(self) -> str | None:
        """Says so if the outcome is not sepsis, or if it rests on labels that do without cultures."""
        uses = {"training": self.trained_on}
        if self.is_validation and self.adapted_on and self.adapted_on["is_recalibrated"]:
            uses["recalibration"] = self.adapted_on
        if "trained_on" in self.manifest and self.has_outcomes:
            uses["evaluation"] = self._evaluated_on
        notes = (SHOCK_NOTE if self.outcome == "septic_shock" else None, format_no_cultures_note(uses))
        return " ".join(filter(None, notes)) or None

    @property
    def is_synthetic(self) -> bool:
        return self.metrics["is_synthetic"]

    @property
    def challenge(self) -> ChallengeScore | None:
        """What `predict --challenge` adds. Only an early warning that was trained on hourly files has it."""
        stored = self.manifest["challenge"]
        return stored and ChallengeScore(HourEffect(**stored["effect"]), stored["threshold"])

    @property
    def truncation_warning(self) -> str | None:
        if not self.manifest["learnt_record_length"]:
            return None
        remedy = "Rebuild the warehouse" if self.options["recipe"] == "best" else "Use the default recipe"
        return (
            "This model has truncation bias: it has learnt record length. The challenge's records without "
            "sepsis stop by hour 59, so the model treats any long stay as sepsis. "
            f"{remedy} and retrain before using it on whole stays."
        )

    @property
    def feature_names(self) -> list[str]:
        """The features that the model uses, in order."""
        return list(self.stack.feature_names_in_)

    def list_missing_variables(self, measured: Iterable[str]) -> list[str]:
        """The variables that the training data measured and that are not among these."""
        found = set(measured)
        return [name for name in self.trained_on["data"]["measured"] if name not in found]

    def read_feature_batches(self, dataset: WarehouseDataset, rows: pd.DataFrame) -> FeatureBatches:
        variables = self.trained_on["data"]["variables"]
        return dataset.compute_feature_batches(self.feature_sql, self.feature_names, rows, variables)

    def read_features(self, dataset: WarehouseDataset, rows: pd.DataFrame) -> pd.DataFrame:
        """The stack's input for each of `rows` (`stay_id`, `hour`), by the run's own SQL."""
        return concatenate_batches(self.read_feature_batches(dataset, rows), rows)

    def compute_features(self, observations: pa.Table, rows: pd.DataFrame) -> pd.DataFrame:
        """`read_features` for a table like observations_hourly. Variables that it lacks are NULL."""
        observations = add_null_columns(observations, self.trained_on["data"]["variables"])
        return compute_features(self.feature_sql, self.feature_names, observations, rows)

    def write(self, directory: Path) -> None:
        save_stack(self.stack, directory)
        (directory / "features.sql").write_text(self.feature_sql, encoding="utf-8")
        if self.cleaning_sql:
            (directory / "cleaning.sql").write_text(self.cleaning_sql, encoding="utf-8")
        tables = {
            "feature_dictionary": self.feature_dictionary,
            "trials": self.trials,
            "aggregate_background": self.get_aggregate_background(),
            **self.patient_tables,
        }
        for name, table in tables.items():
            if table is not None:
                table.to_parquet(directory / f"{name}.parquet", index=False)
        if self.fitted_datasets is not None:
            (directory / _DATASETS_FILE).write_text(json.dumps(self.fitted_datasets) + "\n", encoding="utf-8")
        for name, content in (("metrics", self.metrics), ("manifest", self.manifest)):
            (directory / f"{name}.json").write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def convert_to_json(content: dict[str, Any]) -> dict[str, Any]:
    """As JSON will hold it: NumPy's scalars as Python's, and NaN as None."""
    text = json.dumps(content, default=lambda scalar: scalar.item())
    return json.loads(text, parse_constant=lambda _: None)


def load_run(path: str | Path | Run, trust: str | Iterable[str] | None = None) -> Run:
    """Read a run's directory. Its contents cannot run code or read other files, unless you `trust` them.

    Parameters
    ----------
    path : str, Path or Run
        A `Run` is returned unchanged.
    trust : str or iterable of str, optional
        The classes and functions of your own model, as `package.Class` or `FILE.py:NAME`, in a list or
        separated by commas. The default is SEPSIS_TRUST.

    Returns
    -------
    Run

    Raises
    ------
    SepsisError
        If the run is damaged, or holds untrusted types, which the message lists.
    """
    if isinstance(path, Run):
        return path
    directory = Path(path)
    if not (directory / "manifest.json").is_file():
        raise SepsisError(f"{directory} is not a run: it has no manifest.json. `sepsis train` writes one.")
    trust = trust or os.environ.get("SEPSIS_TRUST", "")
    names = (trust if isinstance(trust, str) else ",".join(trust)).split(",")
    try:
        return _read_run(directory, [name.strip() for name in names if name.strip()])
    except SepsisError:
        raise
    except Exception as error:  # Four file formats, each with its own exceptions for damage.
        raise SepsisError(f"The run {directory} cannot be loaded: {str(error).splitlines()[0]}") from error


def _read_run(directory: Path, trust: list[str]) -> Run:
    files = list(directory.iterdir())
    if links := [file for file in files if file.is_symlink() or not (file.is_file() or file.is_dir())]:
        raise SepsisError(f"{links[0]} is a link or a device. Expected regular files only.")
    manifest = json.loads((directory / "manifest.json").read_bytes())
    version = manifest.get("format_version")
    if version not in migrations.READABLE_VERSIONS or not manifest.keys() >= _MANIFEST_KEYS:
        raise SepsisError(
            f"{directory} has run format {version!r}; expected a complete manifest of format "
            f"{migrations.FORMAT_VERSION} or earlier. Upgrade sepsis-warehouse, or train again."
        )
    with zipfile.ZipFile(directory / MODEL_FILE) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_RUN_BYTES:
            raise SepsisError(f"{directory / MODEL_FILE} exceeds {MAX_RUN_BYTES >> 30} GiB uncompressed.")
    cleaning, metrics = directory / "cleaning.sql", json.loads((directory / "metrics.json").read_bytes())
    paths = {name: directory / f"{name}.parquet" for name in (*PATIENT_TABLES, "aggregate_background")}
    optional = {name: _read_table(path) for name, path in paths.items() if path.exists()}
    datasets = directory / _DATASETS_FILE
    return Run(
        path=directory,
        manifest=migrations.migrate_manifest(manifest, metrics),
        metrics=metrics,
        stack=migrations.migrate_stack(load_stack(directory, manifest["options"]["recipe"], trust)),
        feature_sql=(directory / "features.sql").read_text(encoding="utf-8"),
        cleaning_sql=cleaning.read_text(encoding="utf-8") if cleaning.exists() else None,
        feature_dictionary=_read_table(directory / "feature_dictionary.parquet"),
        trials=_read_table(directory / "trials.parquet"),
        aggregate_background=optional.pop("aggregate_background", None),
        patient_tables=optional,
        fitted_datasets=json.loads(datasets.read_bytes()) if datasets.exists() else None,
    )


def _read_table(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path) as file:
        return file.read().to_pandas(ignore_metadata=True)
