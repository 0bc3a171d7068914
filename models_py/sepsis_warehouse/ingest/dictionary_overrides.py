"""Merges a user's rows into the dictionary's tables, and rejects those that the models could not use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from sepsis_warehouse.common import resources
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.declared_tables import read_source_file
from sepsis_warehouse.ingest.queries import read_sql, run_query
from sepsis_warehouse.ingest.readers.encodings import escape_control_characters

_FIXED_TABLES = {"statistics", "derived_variables", "cohort_steps", "comorbidities"}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "variables": {"is_hourly": True},
    "units": {"shift": 0, "multiplier": 1, "divisor": 1},
    "feature_plan": {"is_local_habit": False},
}


@dataclass(frozen=True)
class TableKey:
    required: list[str]
    nullable: list[str]
    # This column is compared without case or punctuation.
    normalized: str | None

    def get_values(self, row: dict[str, Any]) -> tuple[Any, ...]:
        return tuple(
            re.sub(r"[\W_]", "", row[name].lower()) if name == self.normalized else row[name]
            for name in (*self.required, *self.nullable)
        )


def read_table_keys() -> dict[str, TableKey]:
    """Each table's key is the one that `dbt test` checks."""
    tables = read_source_file(resources.MODELS_DIR / "staging" / "_dictionary.yml")["tables"]
    return {
        table["name"]: TableKey(grain["columns"], grain.get("nullable", []), grain.get("normalised_column"))
        for table in tables
        for grain in [table["data_tests"][0]["grain"]["arguments"]]
    }


def apply_overrides(
    built_in: Mapping[str, pa.Table], overrides: Mapping[str, pa.Table]
) -> dict[str, pa.Table]:
    """A row with the key of a built-in one replaces it, keeping the values that it leaves empty."""
    for name in overrides.keys() & _FIXED_TABLES:
        raise SepsisError(
            f"{name}.csv describes the models' own SQL, and cannot be overridden in dictionary."
        )
    merged, keys = dict(built_in), read_table_keys()
    added = {name: rows.to_pylist() for name, rows in overrides.items()}
    # The standard unit of a new variable needs no row in the user's units.csv.
    known_variables = set(built_in["variables"]["variable"].to_pylist())
    stated = {(row["variable"], row["unit"]) for row in added.get("units", [])}
    added["units"] = [
        {"variable": row["variable"], "unit": row["unit"]}
        for row in added.get("variables", [])
        if row["unit"]
        and row["variable"] not in known_variables
        and (row["variable"], row["unit"]) not in stated
    ] + added.get("units", [])
    for name, new_rows in added.items():
        rows = {keys[name].get_values(row): row for row in built_in[name].to_pylist()}
        updates: dict[tuple[Any, ...], dict[str, Any]] = {}
        for row in new_rows:
            if (key := keys[name].get_values(row)) in updates:
                raise SepsisError(f"Your {name}.csv has two rows for {' '.join(map(str, key))}.")
            values = {column: value for column, value in row.items() if value is not None}
            updates[key] = rows.get(key, _DEFAULTS.get(name, {})) | values
        # The first pattern that matches decides, so the user's go first.
        ordered = updates | rows | updates if name == "patterns" else rows | updates
        numbered = [row | {"position": position} for position, row in enumerate(ordered.values(), 1)]
        merged[name] = pa.table(
            {field.name: _create_array(numbered, field) for field in built_in[name].schema}
        )
    tables = dict(merged)
    for name in ("variables", "items", "feature_plan"):
        tables |= {
            f"built_in_{name}": built_in[name],
            f"user_{name}": overrides.get(name, built_in[name][:0]),
        }
    for message in run_query(read_sql("override_errors"), None, **tables)["message"].to_pylist():
        raise SepsisError(escape_control_characters(message))
    return merged


def _create_array(rows: list[dict[str, Any]], field: pa.Field) -> pa.Array:
    """The type is that of `field`, except that a fraction turns an integer column into doubles."""
    values = [row.get(field.name) for row in rows]
    if pa.types.is_string(field.type):
        return pa.array(values, field.type)
    numbers = pa.array([value if value is None else float(value) for value in values], pa.float64())
    has_fraction = pa.types.is_integer(field.type) and any(value % 1 for value in values if value)
    return numbers if has_fraction else numbers.cast(field.type)
