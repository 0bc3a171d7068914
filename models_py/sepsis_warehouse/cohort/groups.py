"""Splits the cohort by a column or a condition."""

import re
from dataclasses import dataclass
from typing import Any

import duckdb
import pandas as pd

from sepsis_warehouse.cohort.characteristics import LABELS
from sepsis_warehouse.cohort.conditions import evaluate_condition, get_condition_label
from sepsis_warehouse.cohort.queries import COHORT_TABLE, CONDITION_COLUMN, EVALUATED_TABLE
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import RELEASE_NAMES
from sepsis_warehouse.warehouse.database import quote_identifier

MAX_GROUP_COUNT = 10
# A summary of fewer patients would approximate their individual records.
MIN_PATIENT_COUNT = 5


@dataclass(frozen=True)
class Group:
    """Stays with one value of `by`. `is_unknown` marks those for which it is NULL."""

    name: str
    stays: pd.DataFrame
    is_unknown: bool = False

    @property
    def is_described(self) -> bool:
        return count_patients(self.stays) >= MIN_PATIENT_COUNT

    @property
    def is_compared(self) -> bool:
        return self.is_described and not self.is_unknown


def count_patients(stays: pd.DataFrame) -> int:
    return len(stays[["source", "patient_id"]].drop_duplicates())


def split_into_groups(connection: duckdb.DuckDBPyConnection, stays: pd.DataFrame, by: str) -> list[Group]:
    """Group `stays`, the rows of COHORT_TABLE in order, by a column or condition. NULL comes last."""
    column = by.strip().lower()
    if column in stays:
        _check_grouping_column(connection, column)
        values, label = stays[column], LABELS.get(column, column)
    else:
        evaluate_condition(connection, by, "by")
        results = (
            connection.table(EVALUATED_TABLE)
            .order("source, stay_id")
            .select(quote_identifier(CONDITION_COLUMN))
        )
        values, label = results.df()[CONDITION_COLUMN], get_condition_label(by)
    if column == "source":
        values = values.map(RELEASE_NAMES)
    groups = [
        Group(_format_group_name(label, value), part) for value, part in stays.groupby(values, observed=True)
    ]
    if values.isna().any():
        groups.append(Group(f"{label}: unknown", stays[values.isna()], is_unknown=True))
    return groups


def _check_grouping_column(connection: duckdb.DuckDBPyConnection, column: str) -> None:
    if column.endswith("_id"):
        raise SepsisError(f"by={column!r} would identify single patients. Choose a column such as is_male.")
    values = connection.table(COHORT_TABLE).select(quote_identifier(column)).distinct()
    value_count = len(values.filter(f"{quote_identifier(column)} is not null"))
    if value_count > MAX_GROUP_COUNT or re.match("DOUBLE|FLOAT|DECIMAL|TIMESTAMP|DATE", str(values.types[0])):
        raise SepsisError(
            f"by must be a column of at most {MAX_GROUP_COUNT} categories; {column} has {value_count:,} "
            f"{'values' if value_count > MAX_GROUP_COUNT else 'measurements'}. A condition gives two groups, "
            'as in "age_years >= 65".'
        )


def _format_group_name(label: str, value: Any) -> str:
    if pd.api.types.is_bool(value):
        return f"{label}: {'yes' if value else 'no'}"
    return value if isinstance(value, str) and value.strip() else f"{label}: {value}"
