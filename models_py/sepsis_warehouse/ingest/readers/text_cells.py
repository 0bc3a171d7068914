"""Selects the requested columns of a batch, and normalises their text."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.readers.columns import MISSING_VALUES, ROW_NUMBER, Column, ItemFilter
from sepsis_warehouse.ingest.readers.encodings import decode_text
from sepsis_warehouse.ingest.readers.parquet import convert_typed_values

MAX_CELL_CHARACTERS = 2**17
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_MISSING = pa.array(MISSING_VALUES)
_MISSING_EXCEPT_NA = pa.array([text for text in MISSING_VALUES if text != "NA"])
_EMPTY_TEXT = pa.scalar("")


def drop_empty_rows(rows: pa.Table) -> pa.Table:
    def is_empty(values: pa.ChunkedArray) -> pa.ChunkedArray:
        return (
            pc.equal(values, _EMPTY_TEXT).fill_null(True) if values.type == pa.string() else values.is_null()
        )

    if not (columns := rows.drop_columns(ROW_NUMBER).columns):
        return rows
    # The largest column alone rules out nearly every row.
    candidates = rows.filter(is_empty(max(columns, key=pa.ChunkedArray.get_total_buffer_size)))
    empty_rows = candidates[ROW_NUMBER].filter(
        reduce(pc.and_, map(is_empty, candidates.drop_columns(ROW_NUMBER).columns))
    )
    kept_count = len(rows) - len(empty_rows)
    # Usually only the last rows are empty, and a slice copies nothing.
    if empty_rows.equals(rows[ROW_NUMBER][kept_count:]):
        return rows[:kept_count]
    return rows.filter(pc.invert(pc.is_in(rows[ROW_NUMBER], empty_rows)))


@dataclass(frozen=True)
class TextSelector:
    """For batches whose columns are named by their index in `header`. `indices` is from `match_header`."""

    header: Sequence[str]
    indices: dict[Column, list[int]]
    format_location: Callable[[int], str]

    def select_text(self, rows: pa.Table, item_filter: ItemFilter | None = None) -> pa.Table:
        """The requested columns and ROW_NUMBER, in the rows that `item_filter` may keep.

        Text is dictionary-encoded, trimmed, and NULL if missing. Values of the column's own type keep it.
        """
        items = {}
        if item_filter:
            items = {
                each: self._read_column(rows, each)
                for each in self.indices
                if each.name in item_filter.columns
            }
            is_candidate = item_filter.get_candidate_mask(items)
            items = {column: values.filter(is_candidate) for column, values in items.items()}
            item_names = {str(self.indices[column][0]) for column in items if self.indices[column]}
            rows = rows.drop_columns(item_names).filter(is_candidate)
        arrays = {
            each.name: items[each] if each in items else self._read_column(rows, each)
            for each in self.indices
        }
        return pa.table(arrays | {ROW_NUMBER: rows[ROW_NUMBER]})

    def _reject_rows(self, rows: pa.Table, mask: pa.Array, cause: str) -> None:
        if pc.any(mask).as_py():
            raise SepsisError(f"{self.format_location(rows[ROW_NUMBER].filter(mask)[0].as_py())}: {cause}")

    def _read_column(self, rows: pa.Table, column: Column) -> pa.Array:
        """If the column is present under several names, they must not differ in any row."""
        if not (indices := self.indices[column]):
            return _create_nulls(len(rows), column)
        merged = self._read_values(rows, column, indices[0])
        for index in indices[1:]:
            texts = [values.cast(pa.string()) for values in (merged, self._read_values(rows, column, index))]
            names = f"{self.header[indices[0]]} and {self.header[index]}"
            self._reject_rows(
                rows, pc.not_equal(*texts), f"{names} both look like {column.name}, and differ. Keep one."
            )
            merged = pc.coalesce(*texts).dictionary_encode()
        return merged

    def _read_values(self, rows: pa.Table, column: Column, index: int) -> pa.Array:
        values = rows[str(index)]
        if values.null_count == len(values):
            return _create_nulls(len(values), column)
        if pa.types.is_floating(values.type) and (column.name.endswith("id") or column.data_type == "bigint"):
            is_inexact = pc.greater_equal(pc.abs(values), 2.0 ** (24 if values.type == pa.float32() else 53))
            cause = f"{column.name} is stored as a float, which has lost digits. Export it as text."
            self._reject_rows(rows, is_inexact, cause)
        if values.type != pa.string():
            try:
                values = convert_typed_values(values, column)
            except pa.ArrowException as error:
                cause = f"{self.header[index]} has the type {values.type}, which cannot be read ({error})."
                self._reject_rows(rows, values.is_valid(), cause)
        if values.type != pa.string():
            return values.combine_chunks()
        values = _normalize_text(values, column)
        if values.dictionary.get_total_buffer_size() > MAX_CELL_CHARACTERS:
            is_long = pc.greater(pc.utf8_length(values.dictionary), MAX_CELL_CHARACTERS)
            if is_long.true_count:
                cause = f"{column.name} is longer than {MAX_CELL_CHARACTERS:,} characters."
                self._reject_rows(rows, is_long.take(values.indices), cause)
        return values


def _create_nulls(row_count: int, column: Column) -> pa.Array:
    """Already typed, unless a macro has to add results to the column."""
    is_plain_type = column.data_type in ("double", "bigint", "integer", "timestamp")
    return pa.nulls(row_count, column.type if is_plain_type else pa.dictionary(pa.int32(), pa.string()))


def _normalize_text(values: pa.ChunkedArray, column: Column) -> pa.DictionaryArray:
    """Decode, trim and undo editors' substitutions, so that a name still matches the dictionary."""
    encoded = values.dictionary_encode().combine_chunks()
    texts, indices = encoded.dictionary, encoded.indices
    if (is_ascii := pc.string_is_ascii(texts)).false_count:
        is_encoded = pc.invert(is_ascii)
        decoded: Iterable[str] = map(decode_text, texts.filter(is_encoded).view(pa.binary()).to_pylist())
        if column.data_type in ("varchar", "leading_number", "optional_number"):
            decoded = (unicodedata.normalize("NFKC", text).translate(STRAIGHT_QUOTES) for text in decoded)
        texts = pc.replace_with_mask(texts, is_encoded, pa.array(decoded, pa.string()))
    # Fixed-width exports pad with NUL.
    texts = pc.utf8_trim_whitespace(pc.ascii_rtrim(texts, "\0"))
    if column.words:
        texts = pa.array(
            (column.words.get(each.lower().replace(" ", ""), each) for each in texts.to_pylist()), pa.string()
        )
    if (is_missing := pc.is_in(texts, _MISSING_EXCEPT_NA if column.is_na_text else _MISSING)).true_count:
        texts = pc.if_else(is_missing, pa.NA, texts)
        # Other types get their NULL from the typed dictionary, which saves two passes over the rows.
        if column.data_type == "varchar":
            indices = pc.if_else(is_missing.take(indices), pa.NA, indices)
    return pa.DictionaryArray.from_arrays(indices, texts, safe=False)
