"""An extract's codes.csv: what its event codes, drugs, routes and specimens mean."""

import difflib
import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.dictionary import Tables
from sepsis_warehouse.ingest.readers.columns import BOOLEAN_WORDS, Column
from sepsis_warehouse.ingest.readers.tables import read_table
from sepsis_warehouse.ingest.table_files import TableDirectory
from sepsis_warehouse.ingest.units import UnitCatalog

KINDS = ("event", "drug", "route", "specimen", "text")
COLUMNS = [
    Column("code", "varchar", is_na_text=True),
    Column("variable", "varchar"),
    Column("unit", "varchar", is_optional=True),
    Column("kind", "varchar", is_optional=True),
    Column("is_unit_confirmed", "integer", is_optional=True, words=BOOLEAN_WORDS),
]
# `sepsis codes` puts an apostrophe before a code that a spreadsheet would run as a formula.
FORMULA_ESCAPE = r"^'(?=[-=+@])"
# What the models read besides the rows of variables.csv.
# fmt: off
STATUS_VARIABLES = (
    "ventilated", "intubated", "oxygen_device", "ventilator_mode", "ventilator_setting",
    "non_invasive_setting", "extubation", "bladder_irrigation", "renal_replacement",
    "renal_replacement_setting", "ecmo", "ecmo_setting", "ecmo_configuration", "circulatory_support",
    "circulatory_support_setting",
)
# fmt: on


@dataclass(frozen=True)
class CodeMap:
    """`entries` gives the variable and unit of each kind and code."""

    path: str
    entries: dict[tuple[str, str], tuple[str, str | None]]
    # The event codes whose unit the user has confirmed.
    confirmed_codes: set[str]
    catalog: UnitCatalog

    def map_codes(self, kind: str, codes: pa.ChunkedArray) -> pa.ChunkedArray:
        """The `variable` of each code, or NULL."""
        names = {code: name for (entry_kind, code), (name, _) in self.entries.items() if entry_kind == kind}
        return pa.array(names.values(), pa.string()).take(pc.index_in(codes, pa.array(names, pa.string())))

    def rename_texts(self, kind: str, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.coalesce(self.map_codes(kind, texts), texts)

    def resolve_units(self, codes: pa.ChunkedArray, units: pa.ChunkedArray) -> tuple[pa.Array, pa.Array]:
        """Each event's unit as the dictionary spells it, and whether the dictionary lacks its own unit."""
        pairs = pc.binary_join_element_wise(codes, units.fill_null(""), "\0").combine_chunks()
        pairs = pairs.dictionary_encode()
        results = [self._resolve_unit(*pair.rsplit("\0", 1)) for pair in pairs.dictionary.to_pylist()]
        return (
            pa.array([name for name, _ in results], pa.string()).take(pairs.indices),
            pa.array([is_unknown for _, is_unknown in results], pa.bool_()).take(pairs.indices),
        )

    def _resolve_unit(self, code: str, written: str) -> tuple[str | None, bool]:
        """The event's own unit takes precedence over that of codes.csv, and that over the variable's."""
        variable, stated = self.entries.get(("event", code), ("", None))
        if not (units := self.catalog.units.get(variable)):
            return None, False
        # `mg/dL urea` in codes.csv says what the events' own `mg/dL` measures.
        if stated and stated.lower().replace("_", " ").startswith(f"{written.lower()} "):
            written = ""
        if written and (unit := self.catalog.find_unit(variable, written)):
            return unit.name, False
        if stated and not (unit := self.catalog.find_unit(variable, stated)):
            raise SepsisError(
                f"{self.path} gives the code {code!r} the unit {stated!r}, which is not a unit of "
                f"{variable}. Use one of {self.catalog.format_units(variable)}, "
                "or add it to units.csv in dictionary (--dictionary)."
            )
        default = unit if stated else next((each for each in units if each.is_standard), None)
        return default.name if default else None, bool(written)


def get_known_variables(dictionary: Tables) -> list[str]:
    return [*dictionary["variables"]["variable"].to_pylist(), *STATUS_VARIABLES]


def read_code_map(directory: TableDirectory, dictionary: Tables) -> CodeMap:
    if not (file := directory.find_file("codes")):
        raise SepsisError(
            f"{directory.path} has no codes.csv. Draft one with `sepsis codes`, and fill it in."
        )
    variables, codes = get_known_variables(dictionary), CodeMap(file.path, {}, set(), UnitCatalog(dictionary))
    for row in (row for _, rows in read_table(file, COLUMNS) for row in rows.to_pylist() if row["code"]):
        kind, code = (row["kind"] or "event").lower(), re.sub(FORMULA_ESCAPE, "", row["code"])
        if kind not in KINDS:
            raise SepsisError(f"{file.path} gives {code!r} the kind {kind!r}. Use one of {', '.join(KINDS)}.")
        if not (variable := row["variable"]):
            continue
        if kind == "event" and (variable := variable.lower()) not in variables:
            hint = "".join(
                f" Did you mean {name}?" for name in difflib.get_close_matches(variable, variables, 1)
            )
            raise SepsisError(
                f"{file.path} maps {code!r} to {variable!r}, which is not a variable.{hint} "
                "Leave it empty, or add it to variables.csv in dictionary (--dictionary)."
            )
        entry = ("other" if kind == "drug" and variable.lower() == "other" else variable, row["unit"])
        if (earlier := codes.entries.setdefault((kind, code), entry)) != entry:
            first, second = (" in ".join(filter(None, each)) for each in (earlier, entry))
            raise SepsisError(f"{file.path} maps the code {code!r} to both {first} and {second}.")
        if kind == "event" and row["is_unit_confirmed"]:
            codes.confirmed_codes.add(code)
    if not any(kind == "event" for kind, _ in codes.entries):
        raise SepsisError(
            f"{file.path} maps no code. Fill in its column `variable`; suggestions are not used."
        )
    return codes
