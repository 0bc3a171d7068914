"""Corrupt files are rejected, or read as the csv module reads them. SEPSIS_FUZZ_ROUNDS makes a longer run."""

import csv
import gzip
import io
import math
import os
import random
import unicodedata
import zipfile
from contextlib import suppress
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.hourly.reading import CHALLENGE_COLUMNS, read_challenge
from sepsis_warehouse.ingest.readers import csv_text
from sepsis_warehouse.ingest.readers.columns import MISSING_VALUES, Column
from sepsis_warehouse.ingest.readers.encodings import decode_text
from sepsis_warehouse.ingest.readers.files import create_disk_file
from sepsis_warehouse.ingest.readers.tables import read_table
from sepsis_warehouse.ingest.readers.text_cells import STRAIGHT_QUOTES
from tests.support.raw_files import create_challenge_text, format_csv, write_file

ROUNDS = int(os.environ.get("SEPSIS_FUZZ_ROUNDS", 100))
NOISE = [
    *(bytes([byte]) for byte in b'"",,||;\t\n\n\r \0.-+e019x:/\xff'),
    b"NaN",
    b"inf",
    b"0x",
    "é\ufeff".encode(),
]
COLUMNS = [
    Column("item", "integer"),
    Column("at", "timestamp"),
    Column("number", "double"),
    Column("text", "varchar"),
]
ROWS = [(n, datetime(2130, 1, n, 4), n / 4, ["a", "b,c", 'd "e"', "f\ng"][n % 4]) for n in range(1, 13)]
HEADER = b"item,at,number,text\n"


def corrupt_bytes(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        insert = rng.choice([b"", rng.choice(NOISE), rng.choice(NOISE), rng.randbytes(1)])
        data = data[:start] + insert + data[start + rng.choice([0, 0, 1, 1, 4, 40]) :]
    return data


def parse_reference_rows(data, delimiter):
    rows = csv.reader(io.StringIO(decode_text(data), newline=""), delimiter=delimiter, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]


def assert_same(value, text, parse):
    if parse is str:
        text = unicodedata.normalize("NFKC", text).translate(STRAIGHT_QUOTES)
    text = text.rstrip("\0").strip()
    if text in MISSING_VALUES:
        assert value is None
        return
    try:
        expected = parse(text)
    except ValueError:
        # Only a spreadsheet's spelling may be read where Python reads nothing.
        assert value is not None
        assert parse is not float or set(text) & set(", '") or value == int(text, 16)
    else:
        assert value == expected or (value is None and math.isnan(expected))


def read_rows(path, columns=COLUMNS):
    batches = read_table(create_disk_file(str(path)), columns)
    return [tuple(row.values()) for _, table in batches for row in table.to_pylist()]


def test_read_table_matches_csv_module_on_corrupt_rows(tmp_path, monkeypatch):
    accepted_count = 0
    for seed in range(ROUNDS * 3):
        rng = random.Random(seed)
        monkeypatch.setattr(csv_text, "MAX_ROW_BYTES", rng.choice([128, 4096]))
        body = corrupt_bytes(format_csv(ROWS).encode(), rng)
        with suppress(SepsisError):
            rows = read_rows(write_file(tmp_path / "a.csv", HEADER + body))
            for row, texts in zip(rows, parse_reference_rows(body, ","), strict=True):
                for value, text, parse in zip(
                    row, texts, [float, datetime.fromisoformat, float, str], strict=True
                ):
                    assert_same(value, text, parse)
            accepted_count += 1
    assert 0 < accepted_count < ROUNDS * 3


def test_corrupt_stay_does_not_change_other_stays(tmp_path):
    header, _, body = create_challenge_text().encode().partition(b"\n")
    accepted_count = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        bodies = {"a": body, "b": corrupt_bytes(body, rng), "c": rng.choice([body, body + b"\n"])}
        for name, data in bodies.items():
            write_file(tmp_path / f"{name}.psv", header + b"\n" + data)
        with suppress(SepsisError):
            rows = read_challenge(tmp_path).to_pylist()
            expected = [
                (name, row) for name, data in bodies.items() for row in parse_reference_rows(data, "|")
            ]
            for row, (name, texts) in zip(rows, expected, strict=True):
                assert row["stay_id"] == name
                for column, text in zip(CHALLENGE_COLUMNS, texts, strict=True):
                    assert_same(row[column], text, float)
            accepted_count += 1
    assert 0 < accepted_count < ROUNDS


def encode_zip(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a.psv"), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def encode_parquet(text):
    header, *rows = parse_reference_rows(text, "|")
    columns = [[float(cell) for cell in cells] for cells in zip(*rows, strict=True)]
    pq.write_table(pa.table(columns, header), buffer := io.BytesIO(), write_page_checksum=True)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "encode", "has_checksum"),
    [
        ("a.psv", bytes, False),
        ("a.parquet", encode_parquet, False),
        ("a.psv.gz", gzip.compress, True),
        ("a.zip", encode_zip, True),
    ],
)
def test_corrupt_file_raises_only_sepsis_error(name, encode, has_checksum, tmp_path):
    content = encode(create_challenge_text().encode())
    expected = read_challenge(write_file(tmp_path / name, content))["HR"]
    for seed in range(ROUNDS):
        with suppress(SepsisError):
            table = read_challenge(write_file(tmp_path / name, corrupt_bytes(content, random.Random(seed))))
            assert table["HR"] == expected or not has_checksum
