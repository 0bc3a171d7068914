"""Rejects a unit that makes a code's values implausible. sql/unit_rules.sql has the rules."""

import duckdb

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.extract.code_map import CodeMap
from sepsis_warehouse.ingest.queries import read_sql
from sepsis_warehouse.ingest.units import find_unit_mismatches

# Values that are only unusual show a wrong unit if over half this many patients have them.
MIN_PATIENT_COUNT = 20


def check_units(connection: duckdb.DuckDBPyConnection, codes: CodeMap) -> None:
    medians = connection.sql(read_sql("patient_medians")).to_arrow_table()
    errors: dict[str, str] = {}
    for row in find_unit_mismatches(medians, codes.catalog.create_rules(MIN_PATIENT_COUNT)):
        code, units = row["scope"], [candidate["unit"] for candidate in row["candidates"] or ()]
        is_confirmed = row["is_confirmable"] and code in codes.confirmed_codes
        # A minority of impossible values, or an unusual cohort, counts only if another unit explains it.
        if code not in errors and not is_confirmed and (units or row["priority"] in (1, 3)):
            errors[code] = (
                f"The code {code!r} has values around {row['median']:.4g}, which is "
                f"implausible for {' in '.join(filter(None, [row['variable'], row['unit']]))}. "
                + (f"Is it in {' or '.join(units)}?" if units else "Is it another variable?")
            )
            if row["is_confirmable"]:
                errors[code] += " If the values are correct, write yes in its column is_unit_confirmed."
    if errors:
        advice = f"Edit {codes.path}, or the events' own column `unit`, which takes precedence."
        raise SepsisError("\n".join([*errors.values(), advice]))
