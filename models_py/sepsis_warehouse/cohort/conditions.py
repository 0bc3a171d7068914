"""Evaluates a user's SQL condition for each stay, and reports why an invalid one fails."""

import difflib
import re
from collections.abc import Sequence

import duckdb

from sepsis_warehouse.cohort.queries import COHORT_TABLE, CONDITION_COLUMN, EVALUATED_TABLE, SUMMARY_MART
from sepsis_warehouse.common.errors import SepsisError


def evaluate_condition(connection: duckdb.DuckDBPyConnection, condition: str, parameter: str) -> None:
    """Copy COHORT_TABLE to EVALUATED_TABLE, with the value of `condition` in CONDITION_COLUMN.

    It is evaluated once, so all outputs agree even if it is not deterministic. Errors name `parameter`.
    """
    argument, stays = f'{parameter}="{condition}"', connection.table(COHORT_TABLE).set_alias(SUMMARY_MART)
    try:
        expression = duckdb.SQLExpression(condition)
    except duckdb.Error as error:
        raise SepsisError(
            f'{argument} is not one SQL condition, such as "age_years >= 18". {error}'
        ) from None
    connection.execute(f"drop table if exists {EVALUATED_TABLE}")
    try:
        types = [str(data_type) for data_type in stays.select(expression).types]
        if types != ["BOOLEAN"]:
            actual = types[0] if len(types) == 1 else "several columns"
            raise SepsisError(f'{argument} must be BOOLEAN, as "age_years >= 18" is; got {actual}.')
        stays.select(duckdb.StarExpression(), expression.alias(CONDITION_COLUMN)).create(EVALUATED_TABLE)
    except duckdb.PermissionException:
        raise SepsisError(f"{argument} may read the warehouse only, and no other file.") from None
    except duckdb.Error as error:
        if match := re.search(r'Referenced column "(.*?)" (was )?not found', str(error)):
            hint = " Text goes in single quotes." * (f'"{match[1]}"' in condition)
            raise SepsisError(
                f"{argument}: {_format_unknown_column(match[1], stays.columns)}{hint}"
            ) from None
        raise SepsisError(f"{argument} failed. {str(error).splitlines()[0]}") from None
    if (row_count := len(connection.table(EVALUATED_TABLE))) != len(stays):
        raise SepsisError(f"{argument} must give one value per stay; got {row_count:,} for {len(stays):,}.")


def get_condition_label(condition: str) -> str:
    """Return the trailing SQL comment of `condition`, or `condition` itself if it has none."""
    sql, _, comment = condition.rpartition("--")
    is_comment = sql and sql.count("'") % 2 == 0 and "\n" not in comment.strip()
    return comment.strip() if is_comment and comment.strip() else condition


def _format_unknown_column(name: str, columns: Sequence[str]) -> str:
    containing = sorted((column for column in columns if name.lower() in column), key=len)
    matches = list(dict.fromkeys(containing + difflib.get_close_matches(name.lower(), columns)))[:3]
    hint = f" Did you mean {' or '.join(matches)}?" if matches else ""
    return (
        f'{SUMMARY_MART} has no column {name}.{hint} `sepsis query "describe icu.{SUMMARY_MART}"` lists them.'
    )
