"""The dictionary's units, looked up by the spellings that people write, and conversions between them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyarrow as pa

from sepsis_warehouse.common import resources
from sepsis_warehouse.common.assignments import parse_assignments
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.dictionary import Tables, read_dictionary_file
from sepsis_warehouse.ingest.queries import read_sql, run_query
from sepsis_warehouse.ingest.readers.columns import normalize_column_name

UNIT_TABLES = ("variables", "units", "unit_spellings", "unit_evidence")


@dataclass(frozen=True)
class Unit:
    """A value in this unit is (value + shift) * factor in its variable's standard unit."""

    variable: str
    name: str
    shift: float
    factor: float

    @property
    def is_standard(self) -> bool:
        return (self.shift, self.factor) == (0, 1)

    def convert_values(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        if self.is_standard:
            return values
        query, cells = "select convert_unit(value, $shift, $factor) from cells", pa.table({"value": values})
        return run_query(query, {"shift": self.shift, "factor": self.factor}, cells=cells)[0]


def normalize_unit(text: str) -> str:
    """One form for µmol/l, umol/L and mcmol/L, or for x10⁹/L and 10^9/l."""
    text = unicodedata.normalize("NFKC", text.replace("º", "°")).casefold()
    return re.sub(r"^\s*[x×*]|[\s_^°]|degrees?", "", re.sub("μ|mc", "u", text))


class UnitCatalog:
    """`units` lists each variable's units, the commonest first."""

    def __init__(self, dictionary: Tables) -> None:
        self.tables = {name: dictionary[name] for name in UNIT_TABLES}
        self.units: dict[str, list[Unit]] = {}
        for row in dictionary["units"].to_pylist():
            unit = Unit(row["variable"], row["unit"], float(row["shift"]), row["multiplier"] / row["divisor"])
            self.units.setdefault(unit.variable, []).append(unit)
        spellings = [(row["spelling"], row["unit"]) for row in dictionary["unit_spellings"].to_pylist()]
        spellings += [(name, name) for name in dictionary["units"]["unit"].to_pylist()]
        self.spellings = {(normalize_unit(spelling), name) for spelling, name in spellings}

    def find_unit(self, variable: str, text: str) -> Unit | None:
        spelling = normalize_unit(text)
        return next(
            (unit for unit in self.units.get(variable, ()) if (spelling, unit.name) in self.spellings), None
        )

    def format_units(self, variable: str) -> str:
        return ", ".join(unit.name for unit in self.units[variable])

    def create_rules(self, min_stay_count: int = 1) -> pa.Table:
        """The rows of unit_rules.sql."""
        return run_query(read_sql("unit_rules"), {"min_stay_count": min_stay_count}, **self.tables)


def get_built_in_catalog() -> UnitCatalog:
    return _read_catalog(resources.DICTIONARY_DIR)


@cache
def _read_catalog(directory: Path) -> UnitCatalog:
    return UnitCatalog({name: read_dictionary_file(directory / f"{name}.csv") for name in UNIT_TABLES})


def get_challenge_variables() -> dict[str, str]:
    """The variable that each challenge column holds."""
    variables = get_built_in_catalog().tables["variables"].select(["challenge_column", "variable"])
    return {column: name for column, name in zip(*variables.to_pydict().values(), strict=True) if column}


def resolve_stated_units(units: Mapping[str, str] | None) -> dict[str, Unit]:
    """The unit of each challenge column that `units` names, by the column's name or its variable's."""
    catalog = get_built_in_catalog()
    variables = {column: name for column, name in get_challenge_variables().items() if name in catalog.units}
    columns = {normalize_column_name(name): pair[0] for pair in variables.items() for name in pair}
    stated: dict[str, Unit] = {}
    for name, text in (units or {}).items():
        if not (column := columns.get(normalize_column_name(name))):
            raise SepsisError(f"{name!r} is not a column with a unit. Use one of {', '.join(variables)}.")
        if not (unit := catalog.find_unit(variables[column], text)):
            raise SepsisError(
                f"{text!r} is not a unit of {column}. Use one of {catalog.format_units(variables[column])}."
            )
        if stated.setdefault(column, unit) != unit:
            raise SepsisError(f"{column} is given two units: {stated[column].name} and {unit.name}.")
    return stated


def parse_units(assignments: Iterable[str]) -> dict[str, str]:
    """Parse texts such as `Creatinine=umol/L`, each of which may hold several, separated by commas."""
    return parse_assignments(filter(str.strip, ",".join(assignments).split(",")), "--unit", "COLUMN=UNIT")


def find_unit_mismatches(
    stay_medians: pa.Table, unit_rules: pa.Table, max_stay_count: int | None = None
) -> list[dict]:
    """The rows of unit_mismatches.sql. `max_stay_count` caps the `stay_count` of every rule."""
    if not len(stay_medians):
        return []
    parameters = {"max_stay_count": max_stay_count}
    return run_query(
        read_sql("unit_mismatches"), parameters, stay_medians=stay_medians, unit_rules=unit_rules
    ).to_pylist()
