"""Drafts an extract's codes.csv."""

import csv
import io
from contextlib import ExitStack
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from sepsis_warehouse.codes.drug_names import classify_drug_names
from sepsis_warehouse.codes.suggestions import VariableSuggester, split_words
from sepsis_warehouse.common import progress
from sepsis_warehouse.common.atomic_writes import write_atomically
from sepsis_warehouse.common.csv_export import write_csv
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.declared_tables import read_declared_tables
from sepsis_warehouse.ingest.dictionary import Tables, read_dictionary, read_dictionary_overrides
from sepsis_warehouse.ingest.extract.code_map import COLUMNS, FORMULA_ESCAPE
from sepsis_warehouse.ingest.readers.columns import ROW_NUMBER, normalize_column_name
from sepsis_warehouse.ingest.readers.csv_text import find_header
from sepsis_warehouse.ingest.readers.encodings import decode_text
from sepsis_warehouse.ingest.readers.files import RawFile
from sepsis_warehouse.ingest.readers.tables import create_parser, read_table, read_text
from sepsis_warehouse.ingest.table_files import TableDirectory, open_directory
from sepsis_warehouse.warehouse.database import DUCKDB_CONFIG

_COLUMNS_BY_TABLE = {
    "events": ["code", "value", "unit"],
    "medications": ["drug", "route"],
    "cultures": ["specimen"],
}
_MAPPING_COLUMNS = ["kind", "code", "variable", "unit"]
# Each run overwrites these columns, and no others.
_GENERATED_COLUMNS = ["suggested_variable", "drug_category", "count", "median", "units_seen", "example"]
_WITHHELD_EXAMPLE = "(free text)"


def draft_codes(directory: str | Path, *, dictionary: str | Path | None = None) -> pd.DataFrame:
    """Write `directory`/codes.csv, with a row for each code, drug, route and specimen, and return the rows.

    Only `suggested_variable` holds guesses. An existing codes.csv keeps its rows, entries and extra columns.
    """
    path = Path(directory).expanduser()
    if not path.is_dir():
        raise SepsisError(f"{path} is not a directory.")
    tables = read_dictionary(read_dictionary_overrides(Path(dictionary)) if dictionary else {})
    with ExitStack() as stack, duckdb.connect(config=DUCKDB_CONFIG) as connection:
        extract = open_directory(path, stack)
        existing = extract.find_file("codes")
        if existing and existing.name != "codes.csv":
            raise SepsisError(f"{existing.path} is already the code map. Rename it to codes.csv, or move it.")
        existing_rows = _read_existing_rows(existing) if existing else None
        _load_cells(connection, extract, tables)
        rows = _summarize_codes(connection, tables)
        if existing_rows is not None:
            rows = _merge_existing_rows(rows, existing_rows)
        rows = _classify_drug_rows(rows, tables)
        output_path = Path(existing.path) if existing else path / "codes.csv"
        with write_atomically(output_path) as temporary_path, temporary_path.open("wb") as file:
            # The byte-order mark tells Excel that this is UTF-8.
            file.write(b"\xef\xbb\xbf")
            write_csv(connection.from_df(rows), file)
    return rows


def _load_cells(connection: duckdb.DuckDBPyConnection, extract: TableDirectory, dictionary: Tables) -> None:
    """Create the table `cells`, with the columns of _COLUMNS_BY_TABLE and the `number` in each `value`."""
    text_columns = ", ".join(f"{name} varchar" for names in _COLUMNS_BY_TABLE.values() for name in names)
    connection.execute(f"create table cells ({text_columns}, number double)")
    scopes = {
        table.name: [(file, table.columns) for file in extract.find_parts(table.name, table.name != "events")]
        for table in read_declared_tables("site", dictionary)
    }
    all_files = [pair for scope in scopes.values() for pair in scope]
    for table_name, names in _COLUMNS_BY_TABLE.items():
        for file, all_columns in scopes[table_name]:
            columns = [column for column in all_columns if column.name in names]
            parser = create_parser(file, columns, [scopes[table_name], all_files])
            with progress.step(f"Reading {file.name}", file.size) as advance:
                for _, text in read_text(file, columns, advance=advance):
                    rows, batch = (
                        parser.parse_batch(text, columns),
                        {name: text[name].cast(pa.string()) for name in names},
                    )
                    batch |= {"number": rows["value"]} if "value" in names else {}
                    connection.register("batch", pa.table(batch)).execute(
                        "insert into cells by name from batch"
                    )


def _summarize_codes(connection: duckdb.DuckDBPyConnection, dictionary: Tables) -> pd.DataFrame:
    query = Path(__file__).with_name("code_summaries.sql").read_text(encoding="utf-8")
    rows, suggester = connection.sql(query).to_arrow_table().to_pylist(), VariableSuggester(dictionary)
    # Any other text could be a note or a person's name.
    known_texts = {split_words(text) for text in dictionary["charted_texts"]["text"].to_pylist()}
    for row in (row for row in rows if row["kind"] == "event"):
        row["suggested_variable"] = suggester.suggest_variable(row["code"], row["units"], row["median"])
        if row["example"] and split_words(row["example"]) not in known_texts:
            row["example"] = _WITHHELD_EXAMPLE
    types = dict.fromkeys(_MAPPING_COLUMNS + _GENERATED_COLUMNS, "str") | {
        "count": "Int64",
        "median": "float",
    }
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _classify_drug_rows(rows: pd.DataFrame, dictionary: Tables) -> pd.DataFrame:
    """Add the build's result for each drug, after any renaming, and list the undecided drugs first."""
    drugs = rows[(rows["kind"] == "drug") & rows["code"].notna()]
    if drugs.empty:
        return rows
    new_names = drugs["variable"].str.strip()
    names = new_names.mask(new_names.str.lower() == "other", "other").fillna(drugs["code"])
    with progress.step("Classifying the drug names"):
        results = classify_drug_names(names, dictionary).loc[names].set_axis(drugs.index)
    rows = rows.assign(drug_category=results["category"])
    is_named = results["category"].isin(["antibacterial", "vasopressor"])
    rows.loc[drugs.index, "suggested_variable"] = results["generic_name"].where(is_named).astype("str")
    order = rows.index.to_series()
    order[drugs.index] = (results["category"] != "undecided").sort_values(kind="stable").index
    return rows.loc[order].reset_index(drop=True)


def _read_existing_rows(file: RawFile) -> pd.DataFrame:
    """The user's cells exactly as typed, except `kind` and `code`, which are as the build reads them."""
    parsed = pa.concat_tables(
        rows for _, rows in read_table(file, COLUMNS, keep_row_numbers=True)
    ).to_pandas()
    content = file.read_all_chunks()
    header = find_header(content, COLUMNS, file.path)
    body = io.StringIO(
        decode_text(content[len(header.prefix) :]) if content != header.prefix else "", newline=""
    )
    records = enumerate(csv.reader(body, delimiter=header.delimiter), header.line_count + 1)
    cells = {number: record for number, record in records if "".join(record).strip()}
    rows = pd.DataFrame(list(cells.values()), list(cells), range(len(header.names)), dtype="str")
    standard_names = {normalize_column_name(name): name for name in _MAPPING_COLUMNS + _GENERATED_COLUMNS}
    names = [standard_names.get(normalize_column_name(name), name) for name in header.names]
    # A DataFrame needs distinct column names.
    rows.columns = pd.Index(
        name if name and name not in names[:index] else f"{name or 'column'}_{index + 1}"
        for index, name in enumerate(names)
    )
    parsed = parsed.set_index(ROW_NUMBER).reindex(rows.index).astype("str")
    return (
        rows.drop(columns=_GENERATED_COLUMNS, errors="ignore")
        .replace(r"^\s*$", None, regex=True)
        .assign(kind=parsed["kind"].str.lower().fillna("event"), code=parsed["code"])
    )


def _merge_existing_rows(rows: pd.DataFrame, existing_rows: pd.DataFrame) -> pd.DataFrame:
    """The drafted rows with the user's cells, followed by the user's rows that the data does not have."""

    def add_key(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(
            _key=table["kind"] + " " + table["code"].str.replace(FORMULA_ESCAPE, "", regex=True)
        )

    columns = list(dict.fromkeys([*rows.columns, *existing_rows.columns]))
    rows = add_key(rows).drop(columns="variable").rename(columns={"unit": "_drafted_unit"})
    existing_rows = add_key(
        existing_rows.reindex(columns=[name for name in columns if name not in _GENERATED_COLUMNS])
    )
    merged = rows.merge(existing_rows.drop(columns=["kind", "code"]), how="left", on="_key")
    # A mapped code keeps even an empty unit, since the build reads it.
    merged["unit"] = (
        merged["unit"].astype("str").fillna(merged["_drafted_unit"].where(merged["variable"].isna()))
    )
    unmatched = existing_rows[~existing_rows["_key"].isin(rows["_key"])]
    return pd.concat([merged, unmatched], ignore_index=True)[columns].astype(
        {"variable": "str", "unit": "str"}
    )
