"""The stays, labels and features of one source of a warehouse, or of several pooled sources."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from sepsis_warehouse.common.choices import Outcome, Task, check_choice
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import SOURCES, SourceName
from sepsis_warehouse.modelling.data import feature_batches, feature_queries, format_query, pooled, provenance
from sepsis_warehouse.modelling.data.feature_batches import (
    FeatureBatches,
    add_null_columns,
    concatenate_batches,
)
from sepsis_warehouse.modelling.data.utility_score import compute_alert_utility
from sepsis_warehouse.warehouse import connect
from sepsis_warehouse.warehouse.limits import READING_MEMORY_BYTES, apply_limits

# The marts that replace those of sepsis when the outcome is septic shock.
_SHOCK_MARTS = {"modelling_stays": "shock_modelling_stays", "labels_hourly": "shock_labels_hourly"}


class WarehouseDataset:
    """`source` is a schema (mimic), a release in one (mimic4), or several of those (eicu+mimic).

    `parts` has a dataset for each source. `schema`, `get_relation` and `read_observations` need a single one.
    In a pooled dataset, ids and hospitals are text with their source as a prefix: `mimic:200287`.
    """

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, source: str, outcome: Outcome = "sepsis"
    ) -> None:
        self.connection, self.source, self.outcome = connection, source, outcome
        self.is_pooled = pooled.SOURCE_SEPARATOR in source
        names = source.split(pooled.SOURCE_SEPARATOR) if self.is_pooled else []
        self.parts = [WarehouseDataset(connection, name, outcome) for name in names] or [self]

    @cached_property
    def _feature_source(self) -> WarehouseDataset:
        """The part with the fewest variables, whose SQL computes the features of every part.

        Sources define some features differently: hourly files allow only part of SOFA.
        """
        return min(self.parts, key=lambda part: (len(part._own_variables), part.has_events))

    @cached_property
    def schema(self) -> str:
        return next(name for name, each in SOURCES.items() if self.source in (name, *each.releases))

    @cached_property
    def relations(self) -> set[str]:
        return {name for (name,) in self.connection.execute("select relation from meta.models").fetchall()}

    @cached_property
    def _all_releases(self) -> dict[str, bool]:
        query = "select release, is_synthetic from meta.sources where source = ? order by release"
        return dict(self.connection.execute(query, [self.schema]).fetchall())

    @cached_property
    def _releases(self) -> dict[str, bool]:
        """Whether each selected release is synthetic."""
        return {name: flag for name, flag in self._all_releases.items() if self.source in (self.schema, name)}

    @property
    def release(self) -> str:
        """Such as mimic4, or mimic3+mimic4."""
        return pooled.SOURCE_SEPARATOR.join(name for part in self.parts for name in part._releases)

    @property
    def is_synthetic(self) -> bool:
        return any(any(part._releases.values()) for part in self.parts)

    @property
    def has_events(self) -> bool:
        """False for hourly files, which do not say why a record ends and so may be truncated."""
        return all(SOURCES[part.schema].has_events for part in self.parts)

    def _resolve_mart(self, mart: str) -> str:
        return _SHOCK_MARTS.get(mart, mart) if self.outcome == "septic_shock" else mart

    def has_mart(self, mart: str) -> bool:
        mart = self._resolve_mart(mart)
        return all(part._releases and f'"{part.schema}"."{mart}"' in part.relations for part in self.parts)

    def get_relation(self, mart: str) -> str:
        """Return the SQL name of a mart, or of a temporary view of it without the schema's other releases."""
        mart = self._resolve_mart(mart)
        if mart in _SHOCK_MARTS.values() and not self.has_events:
            raise SepsisError(
                f"outcome='septic_shock' requires MIMIC, eICU or an extract; got source={self.source!r}. "
                "Hourly files have no label of septic shock."
            )
        if not self.has_mart(mart):
            raise SepsisError(
                f"The warehouse has no {self.source}.{mart}. "
                f"Build it with `sepsis build --{self.schema} DIR`, or choose another source."
            )
        relation = f'"{self.schema}"."{mart}"'
        if self._releases == self._all_releases:
            return relation
        if "stay_id" in self.connection.table(relation).columns:
            stay_ids = f"select stay_id from icu.stays where source = '{self.source}'"
            query = f"from {relation} where cast(stay_id as varchar) in ({stay_ids})"
        elif "source" in self.connection.table(f"icu.{mart}").columns:
            query = f"select * exclude (source) from icu.{mart} where source = '{self.source}'"
        else:
            return relation
        self.connection.execute(f"create temp view if not exists {self.source}_{mart} as {query}")
        return f"{self.source}_{mart}"

    def read_table(self, mart: str) -> pd.DataFrame:
        """Read a whole mart. A pooled dataset reads that of the part whose SQL computes its features."""
        part = self._feature_source if self.is_pooled else self
        return self.connection.execute(f"from {part.get_relation(mart)}").df()

    @cached_property
    def stays(self) -> pd.DataFrame:
        """The mart modelling_stays. `is_sepsis` and `onset_hour` are those of the outcome."""
        if self.is_pooled:
            stays = pooled.read_all_sources(self, lambda part: part.stays)
            # Hourly files have no time of suspicion, and a rate over only some sources' cases would mislead.
            return stays if self.has_events else stays.drop(columns="suspected_hour", errors="ignore")
        stays = self.read_table("modelling_stays").rename(columns={"is_septic_shock": "is_sepsis"})
        return stays.sort_values("stay_id", ignore_index=True)

    def get_stay_column(self, rows: pd.DataFrame, column: str) -> pd.Series:
        return rows["stay_id"].map(self.stays.set_index("stay_id")[column])

    def _list_value_columns(self, mart: str) -> list[str]:
        columns = self.connection.table(self.get_relation(mart)).columns
        return [name for name in columns if name not in ("stay_id", "hour")]

    @cached_property
    def _own_variables(self) -> list[str]:
        return self._list_value_columns("observations_hourly")

    @property
    def variables(self) -> list[str]:
        """The value columns of observations_hourly."""
        return self._feature_source._own_variables

    @cached_property
    def measured_variables(self) -> list[str]:
        """The variables that have a value in every part."""
        tables = [self.connection.table(part.get_relation("observations_hourly")) for part in self.parts]
        counts = [table.aggregate("count(columns(*))").df().iloc[0] for table in tables]
        return [name for name in self.variables if all(count.get(name) for count in counts)]

    def read_rows(self, task: Task) -> pd.DataFrame:
        """Read a task's `stay_id`, `hour`, `label` and `patient_id`, and the early task's `alert_gain`.

        Pooled rows also have `has_whole_stays`, which is their part's `has_events`, and `source`.
        """
        if self.is_pooled:
            return pooled.concatenate_sources(
                self, lambda part: part.read_rows(task).assign(has_whole_stays=part.has_events)
            )
        if task == "concurrent":
            return self._read_task_mart("index_hours", "index_hour", "is_case")
        rows = self._read_task_mart("labels_hourly", "hour", "label")
        onset_hour = self.get_stay_column(rows, "onset_hour")
        return rows.assign(alert_gain=compute_alert_utility(rows["hour"], onset_hour))

    def read_spare_controls(self) -> pd.DataFrame:
        """Read the controls that the concurrent task does not use, in the form of its rows."""
        return pooled.concatenate_sources(
            self, lambda part: part._read_task_mart("spare_controls", "index_hour", "0")
        )

    def _read_task_mart(self, mart: str, hour: str, label: str) -> pd.DataFrame:
        relations = {"task": self.get_relation(mart), "stays": self.get_relation("modelling_stays")}
        rows = self.connection.execute(format_query("task_rows", hour=hour, label=label, **relations)).df()
        if len(unlabelled := rows.loc[rows["label"].isna(), "stay_id"]):
            raise SepsisError(
                f"Stay {unlabelled.iloc[0]} has no SepsisLabel, which training and scoring need."
            )
        return rows

    def read_observations(self, stay_ids: pd.Series) -> pa.Table:
        """Read every row of observations_hourly for these stays."""
        self.connection.register("requested_stays", pd.DataFrame({"stay_id": stay_ids.unique()}))
        query = f"from {self.get_relation('observations_hourly')} semi join requested_stays using (stay_id)"
        return self.connection.sql(query).to_arrow_table()

    def list_features(self, model: str) -> list[str]:
        """List the features that every part has in the mart `model`, such as features_hourly."""
        common = set.intersection(*(set(part._list_value_columns(model)) for part in self.parts))
        return [name for name in self._feature_source._list_value_columns(model) if name in common]

    def build_feature_sql(self, model: str) -> str:
        """Return the mart `model` as a query on the tables `observations` and `moments`."""
        return feature_queries.build_feature_sql(self._feature_source, model)

    def build_cleaning_sql(self) -> str | None:
        """Return observations_hourly as a query on the table `records`, or None for a source of events."""
        part = self._feature_source
        return None if part.has_events else feature_queries.build_cleaning_sql(self.connection, part.schema)

    def read_features(self, model: str, rows: pd.DataFrame, names: list[str] | None = None) -> pd.DataFrame:
        """Read the features of each of `rows` (`stay_id`, `hour`), as float32 on the same index."""
        return concatenate_batches(self.read_feature_batches(model, rows, names), rows)

    def read_feature_batches(
        self, model: str, rows: pd.DataFrame, names: list[str] | None = None
    ) -> FeatureBatches:
        names = names or self.list_features(model)

        def read_part(part: WarehouseDataset, part_rows: pd.DataFrame) -> FeatureBatches:
            # The other feature marts are views, too wide to store for every hour.
            if model == "features_hourly" and (
                part is self._feature_source or part.build_feature_sql(model) == self.build_feature_sql(model)
            ):
                return part._read_stored_batches(model, names, part_rows)
            sql = self.build_feature_sql(model)
            return part.compute_feature_batches(sql, names, part_rows, self.variables)

        return pooled.read_batches_by_source(self, rows, read_part)

    def compute_feature_batches(
        self, sql: str, names: list[str], rows: pd.DataFrame, variables: list[str]
    ) -> FeatureBatches:
        """Run the feature query `sql` on the observations. Those of `variables` that they lack are NULL."""
        for part, indices, part_rows in pooled.group_by_source(self, rows):
            for subset in feature_batches.split_stay_batches(part_rows["stay_id"]):
                batch = part_rows.iloc[subset]
                observations = add_null_columns(part.read_observations(batch["stay_id"]), variables)
                yield indices[subset], feature_batches.compute_features(sql, names, observations, batch)

    def _read_stored_batches(self, model: str, names: list[str], rows: pd.DataFrame) -> FeatureBatches:
        requested = rows[["stay_id", "hour"]].assign(row_index=np.arange(len(rows)))
        self.connection.register("requested_rows", requested)
        columns = ", ".join(f'features."{name}"' for name in names)
        query = format_query("stored_features", columns=columns, features=self.get_relation(model))
        for batch in self.connection.sql(query).to_arrow_reader(feature_batches.ROWS_PER_BATCH):
            yield batch["row_index"].to_numpy(), feature_batches.convert_features(batch, names)

    def describe(self, rows: pd.DataFrame) -> dict[str, Any]:
        return provenance.describe_dataset(self, rows)

    def compute_fingerprint(self, rows: pd.DataFrame) -> str:
        return provenance.compute_fingerprint(self, rows)


@contextmanager
def open_sources(
    db: str | Path, sources: str | Sequence[str] | None, outcome: Outcome = "sepsis"
) -> Iterator[WarehouseDataset]:
    """Open a warehouse read-only and pool `sources`. The default is the first of the registry that it has."""
    names = sorted(set(sources.split(pooled.SOURCE_SEPARATOR) if isinstance(sources, str) else sources or ()))
    with connect(Path(db)) as connection:
        apply_limits(connection, READING_MEMORY_BYTES)
        for name in names:
            check_choice("source", name, SourceName)
        candidates = [pooled.SOURCE_SEPARATOR.join(names)] if names else list(SOURCES)
        choices = [WarehouseDataset(connection, name, outcome) for name in candidates]
        dataset = next((each for each in choices if each.has_mart("modelling_stays")), choices[0])
        for part in dataset.parts:
            part.get_relation("modelling_stays")
        yield dataset


def open_dataset(
    db: str | Path, source: SourceName | None = None, outcome: Outcome = "sepsis"
) -> AbstractContextManager[WarehouseDataset]:
    """`open_sources` for a caller that needs a single source."""
    return open_sources(db, None if source is None else [source], outcome)


@contextmanager
def open_preferred_source(
    db: str | Path, source: str | None, preferred: str, outcome: Outcome = "sepsis"
) -> Iterator[WarehouseDataset]:
    """Open `source` if given, else `preferred` if the warehouse has it, else the default source."""
    with ExitStack() as stack:
        try:
            dataset = stack.enter_context(open_sources(db, source or preferred, outcome))
        except SepsisError:
            if source:
                raise
            dataset = stack.enter_context(open_sources(db, None, outcome))
        yield dataset
