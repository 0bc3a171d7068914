"""The dictionary: the project's CSV files, with the user's overrides."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sepsis_warehouse.common import resources
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.dictionary_overrides import apply_overrides, read_table_keys
from sepsis_warehouse.ingest.readers.columns import BOOLEAN_WORDS, Column, find_unread_columns
from sepsis_warehouse.ingest.readers.files import create_disk_file, is_hidden_file
from sepsis_warehouse.ingest.readers.tables import read_header, read_table
from sepsis_warehouse.ingest.table_files import get_stem

Tables = Mapping[str, pa.Table]


def read_dictionary(overrides: Tables | None = None) -> dict[str, pa.Table]:
    tables = {
        path.stem: read_dictionary_file(path) for path in sorted(resources.DICTIONARY_DIR.glob("*.csv"))
    }
    return apply_overrides(tables, overrides) if overrides else tables


def read_dictionary_overrides(directory: Path) -> dict[str, pa.Table]:
    """Files named like the built-in ones. A column that is not a key may be omitted."""
    if not directory.is_dir():
        raise SepsisError(f"dictionary must be a directory of CSV files; got {directory}.")
    built_in, keys, overrides = read_dictionary(), read_table_keys(), {}
    paths = sorted(path for path in directory.iterdir() if not is_hidden_file(path.name))
    for path in (path for path in paths if path.suffix.lower() == ".csv"):
        if (name := path.stem.lower()) not in built_in:
            raise SepsisError(f"{path} is not named like a file of the dictionary: {', '.join(built_in)}.")
        file, schema = create_disk_file(str(path)), built_in[name].drop_columns("position").schema
        columns = [_create_column(field, field.name in keys[name].required) for field in schema]
        find_unread_columns(columns, read_header(file, columns), file.path)
        overrides[name] = pa.concat_tables(rows for _, rows in read_table(file, columns))
    for path in paths:
        if path.is_file() and (name := get_stem(path.name)) in built_in.keys() - overrides.keys():
            raise SepsisError(f"{path} is named like a file of the dictionary. Save it as {name}.csv.")
    if not overrides:
        raise SepsisError(f"{directory} has no CSV file, such as variables.csv or items.csv.")
    return overrides


def _create_column(field: pa.Field, is_key: bool) -> Column:
    if pa.types.is_boolean(field.type):
        return Column(field.name, "integer", not is_key, is_key, words=BOOLEAN_WORDS)
    data_type = "varchar" if pa.types.is_string(field.type) else "double"
    return Column(field.name, data_type, not is_key, is_key, is_na_text=is_key)


def read_dictionary_file(path: Path) -> pa.Table:
    """The file's columns, with inferred types, and each row's `position` from 1."""
    try:
        return _parse_dictionary_file(path.read_bytes())
    except pa.ArrowInvalid as error:
        raise SepsisError(f"{path} cannot be read: {error}") from error


@cache
def _parse_dictionary_file(content: bytes) -> pa.Table:
    def parse_csv(text_columns: list[str]) -> pa.Table:
        options = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(text_columns, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            true_values=["true", "TRUE"],
            false_values=["false", "FALSE"],
        )
        return pyarrow.csv.read_csv(pa.BufferReader(content), convert_options=options)

    texts = parse_csv(parse_csv([]).column_names)
    # Codes that look like numbers would lose their leading zeros.
    table = parse_csv(
        [
            name
            for name in texts.column_names
            if re.search("code|prefix|item_id", name)
            or texts[name].null_count == len(texts)
            or pc.any(pc.match_substring_regex(texts[name], r"^0\d")).as_py()
        ]
    )
    return table.append_column("position", pa.array(range(1, len(table) + 1), pa.int32()))
