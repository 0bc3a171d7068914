"""Types columns of text: sql/cell_types.sql parses each distinct cell, and rows take their cell's result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.queries import run_query
from sepsis_warehouse.ingest.readers.columns import ROW_NUMBER, Column

NUMBERS, TIMESTAMPS = "parse_numbers", "parse_timestamps"
_AMBIGUITIES = {
    NUMBERS: "may have a decimal mark or a thousands separator. Save numbers as 1234.5.",
    TIMESTAMPS: "may have the day or the month first, and other dates do not resolve it. "
    "Write dates as 2130-02-04 16:30:00.",
}
# By data type: the macro, its result column, and further results, which are appended as COLUMN_RESULT.
_PARSERS = {
    "double": (NUMBERS, "number", ()),
    "bigint": (NUMBERS, "whole_number", ()),
    "integer": (NUMBERS, "whole_number", ()),
    "optional_number": (NUMBERS, "number", ()),
    "leading_number": (NUMBERS, "number", ("suffix",)),
    "timestamp": (TIMESTAMPS, "time", ()),
    "zoned_timestamp": (TIMESTAMPS, "time", ("is_timed", "offset_minutes")),
}


class _Cell(NamedTuple):
    row_number: int
    description: str
    result_index: int


class DistinctCells:
    """The concatenated dictionaries of those of `columns` that `macro` parses."""

    def __init__(self, rows: pa.Table, columns: Sequence[Column], macro: str) -> None:
        self.macro, self._row_numbers = macro, rows[ROW_NUMBER]
        self.arrays = {
            column: rows[column.name].chunk(0)
            for column in columns
            if _PARSERS.get(column.data_type, "-")[0] == macro
            and pa.types.is_dictionary(rows[column.name].type)
        }
        sizes = [len(array.dictionary) for array in self.arrays.values()]
        self.offsets = dict(zip(self.arrays, np.cumsum([0, *sizes]).tolist(), strict=False))
        self._column_indices = np.repeat(np.arange(len(sizes)), sizes)

    def run_macro(self, convention: str) -> pa.Table:
        """One row of results, and the `text`, for each distinct cell."""
        settings = pa.table(
            {name: [getattr(each, name) for each in self.arrays] for name in ("data_type", "has_limits")}
        )
        texts = pa.concat_arrays([array.dictionary for array in self.arrays.values()])
        cells = settings.take(self._column_indices).append_column("text", texts)
        results = run_query(f"from {self.macro}_if_plain('cells', '{convention}')", cells=cells)
        if not pc.all(results["is_plain"], min_count=0).as_py():
            results = run_query(f"from {self.macro}('cells', '{convention}')", cells=cells)
        return results.append_column("text", texts)

    def find_first_cell(self, mask: pa.ChunkedArray) -> _Cell | None:
        """The first cell of the batch whose row of results `mask` selects."""
        cells = []
        for column, array in self.arrays.items() if pc.any(mask).as_py() else ():
            indices = pc.add(array.indices, self.offsets[column])
            if (row := pc.index(mask.take(indices), True).as_py()) >= 0:
                description = f"{column.name} {array[row].as_py()[:60]!r}"
                cells.append(_Cell(self._row_numbers[row].as_py(), description, indices[row].as_py()))
        return min(cells, default=None)


def get_evidence(results: pa.Table) -> set[str]:
    """The decimal marks, or the day orders, that some cell cannot be read without."""
    return set(pc.unique(results["evidence"]).drop_null().to_pylist())


@dataclass
class CellParser:
    """Types the batches of one file.

    If the rows so far do not resolve an ambiguous cell, `find_evidence` is given the macro's name, and yields
    the evidence of ever wider scopes, such as the file and then its table. The first with any decides.
    """

    # Gives the file and line of a row number.
    format_location: Callable[[int], str]
    find_evidence: Callable[[str], Iterator[set[str]]] = lambda _: iter(())
    _evidence: dict[str, set[str]] = field(default_factory=dict)
    # By macro, the first ambiguous cell. Later rows can still contradict the convention that it was read by.
    _ambiguous_cells: dict[str, _Cell | None] = field(default_factory=dict)

    def parse_batch(
        self, rows: pa.Table, columns: Sequence[Column], *, keep_dictionaries: bool = False
    ) -> pa.Table:
        """`rows` from `read_text`, with `columns` typed. Text is decoded unless `keep_dictionaries`."""
        arrays = dict(zip(rows.column_names, rows.columns, strict=True))
        for macro in (NUMBERS, TIMESTAMPS):
            if (cells := DistinctCells(rows, columns, macro)).arrays:
                results = self._parse_cells(cells)
                for column, array in cells.arrays.items():
                    _, result, extras = _PARSERS[column.data_type]
                    section = results.slice(cells.offsets[column], len(array.dictionary))
                    arrays[column.name] = section[result].cast(column.type).take(array.indices)
                    arrays |= {f"{column.name}_{name}": section[name].take(array.indices) for name in extras}
        for column in columns:
            if not keep_dictionaries and column.data_type == "varchar":
                arrays[column.name] = arrays[column.name].cast(pa.string())
            if column.is_key and arrays[column.name].null_count:
                row_number = rows[ROW_NUMBER].filter(arrays[column.name].is_null())[0].as_py()
                self._raise_error(
                    _Cell(row_number, f"{column.name} ''", 0), "is missing, but every row needs one."
                )
        return pa.table(arrays)

    def _parse_cells(self, cells: DistinctCells) -> pa.Table:
        macro, evidence = cells.macro, self._evidence.setdefault(cells.macro, set())
        assumed = min(evidence, default="." if macro == NUMBERS else "day first")
        results = cells.run_macro(assumed)
        evidence |= get_evidence(results)
        if ambiguous := self._ambiguous_cells.get(macro) or cells.find_first_cell(results["is_ambiguous"]):
            self._ambiguous_cells[macro] = ambiguous
            if not evidence:
                evidence |= next(filter(None, self.find_evidence(macro)), set())
            if not evidence and macro == NUMBERS:
                has_comma = pc.and_(results["is_ambiguous"], pc.match_substring(results["text"], ","))
                if cell := cells.find_first_cell(has_comma):
                    self._raise_error(cell, _AMBIGUITIES[macro])
                # Without evidence of a decimal comma, 1.234 has a decimal point.
                evidence = {"."}
            if len(evidence) != 1:
                self._raise_error(ambiguous, _AMBIGUITIES[macro])
            if evidence != {assumed}:
                results = cells.run_macro(min(evidence))
        if cell := cells.find_first_cell(results["error"].is_valid()):
            self._raise_error(cell, results["error"][cell.result_index].as_py())
        return results

    def _raise_error(self, cell: _Cell, cause: str) -> NoReturn:
        raise SepsisError(f"{self.format_location(cell.row_number)}: {cell.description} {cause}")
