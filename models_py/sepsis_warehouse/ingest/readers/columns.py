"""The columns that a reader requests, and how a file's header is matched to them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property, reduce
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sepsis_warehouse.common.errors import SepsisError

MISSING_VALUES = ("", "NaN", "nan", "NAN", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaT", "<NA>", "\\N")
BOOLEAN_WORDS = {"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}
# A column of every batch: from 1, counting the header and any title. It is the line number, unless an earlier
# cell has a line break.
ROW_NUMBER = "row_number"
ARROW_TYPES = {
    "boolean": pa.bool_(),
    "bigint": pa.int64(),
    "integer": pa.int32(),
    "double": pa.float64(),
    "timestamp": pa.timestamp("us"),
    "varchar": pa.string(),
    # sql/cell_types.sql describes these.
    "optional_number": pa.float64(),
    "leading_number": pa.float64(),
    "zoned_timestamp": pa.timestamp("us"),
}


@dataclass(frozen=True)
class Column:
    name: str
    data_type: str
    is_optional: bool = False
    is_key: bool = False
    other_names: tuple[str, ...] = ()
    # Words, in lower case and without spaces, and the numbers that they stand for.
    words: Mapping[str, str] = field(default_factory=dict, compare=False)
    # Whether a result beyond an analyser's range, such as <0.01, is read as that limit.
    has_limits: bool = False
    # Unlike `other_names`, these may be present beside the column, and then fill its empty cells.
    aliases: tuple[str, ...] = ()
    # Matches, in snake case, a name that may mean this column, but is too vague to be an alias.
    similar_name_pattern: str | None = None
    # NA may be sodium or noradrenaline.
    is_na_text: bool = False

    @property
    def type(self) -> pa.DataType:
        return ARROW_TYPES[self.data_type]

    @cached_property
    def spellings(self) -> set[str]:
        return {normalize_column_name(name) for name in (self.name, *self.other_names)}


@dataclass(frozen=True)
class ItemFilter:
    """Keeps the rows in which any of `columns` is one of `items`. Warehouses store a digest of its repr."""

    columns: tuple[str, ...]
    items: tuple[str, ...]

    def get_candidate_mask(self, cells: Mapping[Column, pa.Array]) -> pa.Array:
        """The rows that may be kept. A numeric id such as 211.0 is known only once it is typed."""

        def get_mask(column: Column, values: pa.Array) -> pa.Array:
            values = values.dictionary_encode()
            texts = values.dictionary.cast(pa.string())
            mask = pc.is_in(texts, pa.array(self.items, pa.string()))
            if column.data_type != "varchar":
                mask = pc.or_(mask, pc.invert(pc.match_substring_regex(texts, r"^[1-9]\d{0,8}$")))
            # A missing id is an error, and a missing name is not.
            return mask.take(values.indices).fill_null(column.is_key)

        return reduce(pc.or_, (get_mask(column, values) for column, values in cells.items()))

    def filter_typed_ids(self, rows: pa.Table) -> pa.Table:
        """The candidates, now typed, that are kept."""
        ids = rows[self.columns[0]]
        if not pa.types.is_integer(ids.type):
            return rows
        is_kept = pc.is_in(ids, pa.array(self.items, pa.string()).cast(ids.type))
        return rows if pc.all(is_kept).as_py() else rows.filter(is_kept)


def normalize_column_name(name: str) -> str:
    return name.strip().lower().replace("_", "").replace(" ", "")


def build_schema(columns: Sequence[Column]) -> pa.Schema:
    return pa.schema({column.name: column.type for column in columns})


def append_row_numbers(rows: pa.Table, last_row: int) -> pa.Table:
    return rows.append_column(ROW_NUMBER, pa.array(np.arange(last_row - len(rows), last_row) + 1))


def match_header(columns: Sequence[Column], header: Sequence[str], path: str) -> dict[Column, list[int]]:
    """Each column's index in the header, then those of its aliases. An absent optional one has none."""
    indices: dict[str, list[int]] = {}
    for index, name in enumerate(header):
        indices.setdefault(normalize_column_name(name), []).append(index)
    matches = {}
    for column in columns:
        found = [index for name in column.spellings for index in indices.get(name, ())]
        if len(found) > 1:
            raise SepsisError(f"{path} has {len(found)} columns for {column.name}. Keep one.")
        matches[column] = found + [
            index for name in column.aliases for index in indices.get(normalize_column_name(name), ())
        ]
    if absent := [column.name for column in columns if not matches[column] and not column.is_optional]:
        raise SepsisError(f"{path} has no column {', '.join(absent)}.")
    return matches


def find_unread_columns(columns: Sequence[Column], header: Sequence[str], path: str) -> list[str]:
    """The names in the header that no column reads. One that resembles an absent column is rejected."""
    indices = match_header(columns, header, path)
    read_indices = set().union(*indices.values())
    unread = [name.strip() for index, name in enumerate(header) if index not in read_indices and name.strip()]
    for name, column in product(unread, (column for column in columns if not indices[column])):
        snake_case = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).lower()
        if get_close_matches(
            normalize_column_name(name), [normalize_column_name(column.name)], cutoff=0.85
        ) or (column.similar_name_pattern and re.search(column.similar_name_pattern, snake_case)):
            raise SepsisError(
                f"{path} has no column {column.name}, but has {name!r}. If that is {column.name}, rename it. "
                f"If not, remove it or add an empty column {column.name}."
            )
    return unread
