"""Rejects a column whose values show that it is in another unit. sql/unit_rules.sql has the rules."""

from collections.abc import Iterable, Mapping
from functools import cache

import pyarrow as pa

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.hourly.columns import CHALLENGE_COLUMNS
from sepsis_warehouse.ingest.hourly.files import HourlyFiles
from sepsis_warehouse.ingest.queries import read_sql, run_query
from sepsis_warehouse.ingest.units import (
    Unit,
    UnitCatalog,
    find_unit_mismatches,
    get_built_in_catalog,
    get_challenge_variables,
)

_create_rules = cache(UnitCatalog.create_rules)


def get_checked_columns() -> list[str]:
    checked = get_built_in_catalog().tables["unit_evidence"]["variable"].to_pylist()
    variables = get_challenge_variables()
    return [column for column in CHALLENGE_COLUMNS if variables.get(column) in checked]


def check_units(stay_summaries: pa.Table, stated_units: Mapping[str, Unit], selection: HourlyFiles) -> None:
    catalog, variables = get_built_in_catalog(), get_challenge_variables()
    rules = _create_rules(catalog)
    column_units = pa.Table.from_pylist(
        [
            {
                "column_index": index,
                "variable": unit.variable,
                "unit": unit.name,
                "is_stated": name in stated_units,
            }
            for index, name in enumerate(get_checked_columns(), 1)
            for unit in [stated_units.get(name) or catalog.units[variables[name]][0]]
        ]
    )
    hospital_count = max(len(stay_summaries[name].unique()) for name in ("min_hospital", "default_hospital"))
    parameters = {"has_several_files": len(selection.files) > 1, "has_several_hospitals": hospital_count > 1}
    tables = {"stay_summaries": stay_summaries, "column_units": column_units, "unit_rules": rules}
    stay_medians = run_query(read_sql("stay_medians"), parameters, **tables)
    if not (mismatches := _group_by_column(find_unit_mismatches(stay_medians, rules))):
        return
    lines = [_format_mismatch(column, rows, selection) for column, rows in mismatches.items()]
    lines.append(f"If so, add: {_format_options(_get_best_units(mismatches))}")
    # These have too few stays to be rejected alone, but one foreign unit rarely comes without others.
    hints = _group_by_column(row for row in find_unit_mismatches(stay_medians, rules, 1) if not row["scope"])
    if hints := {column: rows for column, rows in hints.items() if column not in mismatches}:
        lines.append(f"Check whether these apply too: {_format_options(_get_best_units(hints))}")
    if unusual := {
        column: rows[0]["unit"]
        for column, rows in mismatches.items()
        if all(row["is_confirmable"] for row in rows)
    }:
        lines.append(
            f"If the values are correct as written, confirm their unit instead: {_format_options(unusual)}"
        )
    lines.append(
        "A unit applies to every file, so convert or correct any file that differs from the rest. "
        "Python takes units={COLUMN: UNIT}, and dbt takes SEPSIS_UNITS."
    )
    raise SepsisError("\n".join(lines))


def _group_by_column(mismatches: Iterable[dict]) -> dict[str, list[dict]]:
    """The mismatches that another unit explains, those of the whole input first."""
    rows = sorted((row for row in mismatches if row["candidates"]), key=lambda row: bool(row["scope"]))
    variables = get_challenge_variables()
    groups = {
        name: [row for row in rows if row["variable"] == variables.get(name)] for name in CHALLENGE_COLUMNS
    }
    return {name: group for name, group in groups.items() if group}


def _get_best_units(mismatches: Mapping[str, list[dict]]) -> dict[str, str]:
    return {column: rows[0]["candidates"][0]["unit"] for column, rows in mismatches.items()}


def _format_mismatch(column: str, mismatches: list[dict], selection: HourlyFiles) -> str:
    first = mismatches[0]
    best, *others = first["candidates"]
    kind, _, key = first["scope"].partition(" ")
    location = str(selection.path)
    if kind:
        location = selection.files[int(key)].path if kind == "file" else f"{location}, hospital {key!r},"
        if other_count := len({row["scope"] for row in mismatches if row["scope"].startswith(kind)}) - 1:
            location += f" (and {other_count:,} more)"
    converted = "" if best["median"] == first["median"] else f", which would be {best['median']:.3g}"
    alternatives = " or ".join(other["unit"] for other in others if other["is_typical"])
    return (
        f"{column} in {location} looks like {best['unit']}, not {first['unit']}: "
        f"it has values around {first['median']:.4g}{converted}."
    ) + (f" The values also fit {alternatives}." if alternatives else "")


def _format_options(units: Mapping[str, str]) -> str:
    """`--unit` options in ASCII, which need no quotes in a shell."""
    replacements = str.maketrans({"µ": "u", "°": "deg", "³": "^3", " ": "_"})
    return " ".join(f"--unit {column}={unit.translate(replacements)}" for column, unit in units.items())
