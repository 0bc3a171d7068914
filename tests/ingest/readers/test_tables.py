import gzip
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.readers import csv_text, files
from sepsis_warehouse.ingest.readers.columns import Column, ItemFilter
from sepsis_warehouse.ingest.readers.files import create_disk_file
from sepsis_warehouse.ingest.readers.tables import read_table
from tests.support.raw_files import format_csv, write_file

COLUMNS = [
    Column("itemid", "integer", is_key=True),
    Column("charttime", "timestamp"),
    Column("value", "varchar"),
    Column("valuenum", "double"),
    Column("error", "integer", is_optional=True),
]
HEADER = ["ITEMID", "CHARTTIME", "VALUE", "VALUENUM"]
ROWS = [
    (211, datetime(2130, 2, 4, 0, 5), "None", 1.9, None),
    (618, datetime(2130, 2, 23, 12, 30), 'a "b",\nc', None, None),
    (211, datetime(2130, 11, 1, 21, 0), None, 1234.5, None),
]
VALID_TEXT = format_csv([HEADER, *(row[:4] for row in ROWS)])


def read_rows(path, **options):
    batches = read_table(create_disk_file(str(path)), COLUMNS, **options)
    return [tuple(row.values()) for _, table in batches for row in table.to_pylist()]


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y/%m/%d %H:%M",
        "%m/%d/%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d/%m/%Y %H:%M",
        "%d-%m-%Y %H:%M",
        "%d-%b-%Y %H:%M",
        "%d.%m.%Y %H:%M",
        "%d%b%Y:%H:%M:%S",
        "%B %d, %Y %I:%M\u202f%p",
    ],
)
def test_read_table_parses_spreadsheet_dates(pattern, tmp_path):
    rows = [(item, time.strftime(pattern), value, number) for item, time, value, number, _ in ROWS]
    assert read_rows(write_file(tmp_path / "a.csv", format_csv([HEADER, *rows]))) == ROWS


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (
            ["1,02/04/2130 10:00,,"],
            "line 2: charttime '02/04/2130 10:00' may have the day or the month first",
        ),
        (["1,23/04/2130 10:00,,", "1,04/23/2130 10:00,,"], "may have the day or the month first"),
        (["1,2/23/30 10:00,,"], "is not a date with a four-digit year"),
        (["1,84042.5,,"], "is not a date with a four-digit year"),
        (["1,2130-02-30 10:00:00,,"], "is not a date that exists"),
        (["1,2130-02-03 10:00:00+02:00,,"], "is not a date"),
        (["2.2E+05,,,"], "has been rounded"),
        (["1,,,", ",,,4"], "line 3: itemid '' is missing"),
        (["1.5,,,"], "is not a whole number"),
        (["99999999999,,,"], "is too large"),
        (["1,,,", "1,,,,"], "line 3: the header has 4 fields, but this row has 5"),
        (['1,,"a,2', '2,,b",3,4'], "line 2: the header has 4 fields"),
    ],
)
def test_read_table_rejects_ambiguous_or_malformed_row(cells, cause, tmp_path):
    path = write_file(tmp_path / "a.csv", "\n".join([",".join(HEADER), *cells]).encode("latin-1"))
    with pytest.raises(SepsisError, match=r"a\.csv") as error:
        read_rows(path)
    assert cause in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_read_table_decodes_text_after_many_ascii_blocks(encoding, name, tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "MAX_ROW_BYTES", 201)
    data = (VALID_TEXT + VALID_TEXT.partition("\n")[2] * 20 + "1,,37 °C – Zoë €,\n").encode(encoding)
    rows = read_rows(write_file(tmp_path / name, gzip.compress(data) if name.endswith("gz") else data))
    assert rows == [*ROWS * 21, (1, None, "37 °C – Zoë €", None, None)]


def test_read_table_normalizes_unicode(tmp_path):
    forms = ["Zoë's drug", "Zoe\u0308’s\u00a0drug\u00a0", "Ｚｏë's drug\0"]
    path = write_file(tmp_path / "a.csv", format_csv([HEADER, *((1, "", text, "") for text in [*forms, ""])]))
    assert [row[2] for row in read_rows(path)] == [forms[0]] * 3 + [None]


def test_read_table_filters_items_and_counts_all_rows(tmp_path):
    file = create_disk_file(str(write_file(tmp_path / "a.CSV.GZ", gzip.compress(VALID_TEXT.encode()))))
    [(count, table)] = read_table(file, COLUMNS, item_filter=ItemFilter(("itemid",), ("211",)))
    assert (count, table["valuenum"].to_pylist()) == (3, [1.9, 1234.5])


def test_read_table_counts_lines_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "MAX_ROW_BYTES", 997)
    monkeypatch.setattr(csv_text, "BATCH_BYTES", 1)
    text = VALID_TEXT + VALID_TEXT.partition("\n")[2] * 49
    assert read_rows(write_file(tmp_path / "a.csv", text)) == ROWS * 50
    with pytest.raises(SepsisError, match="line 202: valuenum 'x'"):
        read_rows(write_file(tmp_path / "a.csv", text + "1,,,x\n"))


def test_read_table_rejects_unclosed_quote(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "MAX_ROW_BYTES", 300)
    text = 'itemid,charttime,valuenum,value\n1,,2,a\n1,,2,"b\n'
    for rows in (1, 500):
        with pytest.raises(SepsisError, match="line 3: a quote is unclosed"):
            read_rows(write_file(tmp_path / "a.csv", text + "1,,2,c\n" * rows))


def test_read_table_rejects_truncated_gzip(tmp_path):
    compressed = gzip.compress(VALID_TEXT.encode())
    for length in range(len(compressed)):
        with pytest.raises(SepsisError, match=r"a\.csv\.gz is (truncated|empty)"):
            read_rows(write_file(tmp_path / "a.csv.gz", compressed[:length]))


def test_read_table_rejects_excessive_compression_ratio(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "RATIO_EXEMPT_BYTES", 2**20)
    with pytest.raises(SepsisError, match="decompresses to more than 200 times"):
        read_rows(
            write_file(tmp_path / "a.csv.gz", gzip.compress(VALID_TEXT.encode() + b"1,,,\n" * 2_000_000))
        )


def test_read_table_converts_parquet_types(tmp_path):
    items, times, texts, numbers, _ = zip(*ROWS, strict=True)
    for columns in [
        [
            pa.array(items, pa.float64()),
            pa.array(times, pa.timestamp("ns", "UTC")),
            texts,
            pa.array(numbers, pa.float32()),
        ],
        [
            items,
            [str(time) for time in times],
            pa.array(texts).dictionary_encode(),
            [1.9, float("nan"), 1234.5],
        ],
        [[str(item) for item in items], times, pa.array(texts, pa.large_string()), ["1.9", "", "1234.5"]],
        [
            [Decimal(f"{item}.000") for item in items],
            times,
            texts,
            [Decimal("1.900"), None, Decimal("1234.500")],
        ],
    ]:
        pq.write_table(pa.table(columns, HEADER), tmp_path / "a.parquet")
        assert read_rows(tmp_path / "a.parquet") == ROWS
    pq.write_table(pa.table([[1], [date(2130, 1, 2)], [None], [2]], HEADER), tmp_path / "a.parquet")
    assert read_rows(tmp_path / "a.parquet") == [(1, datetime(2130, 1, 2), None, 2, None)]


def test_read_table_rejects_numeric_parquet_timestamps(tmp_path):
    pq.write_table(pa.table([[1], [5_000_000_000], ["a"], [2]], HEADER), tmp_path / "a.parquet")
    with pytest.raises(SepsisError, match="row 1: charttime '5000000000' is not a date"):
        read_rows(tmp_path / "a.parquet")


def test_read_table_keeps_inner_quote_and_rejects_long_row(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "MAX_ROW_BYTES", 300)
    text = 'itemid,charttime,value,valuenum\n1,,5" tube,2\n' + "1,,c,2\n" * 500
    assert [row[2] for row in read_rows(write_file(tmp_path / "a.csv", text))] == ['5" tube'] + ["c"] * 500
    with pytest.raises(SepsisError, match="line 503: the row is longer than 300 bytes"):
        read_rows(write_file(tmp_path / "a.csv", text + "1" * 1000))


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("02/04/2130,,1.234", '23/04/2130,,"1,5"', (datetime(2130, 4, 2), None, 1234)),
        ('02/04/2130,,"1,234"', "04/23/2130,,1.5", (datetime(2130, 2, 4), None, 1234)),
        (',,"1,234"', ',,"1,5"', (None, None, 1.234)),
        (",,1.234", ",,2", (None, None, 1.234)),
    ],
)
def test_read_table_resolves_ambiguous_cell_from_later_batch(first, last, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "MAX_ROW_BYTES", 100)
    monkeypatch.setattr(csv_text, "BATCH_BYTES", 1)
    text = "\n".join([",".join(HEADER), f"1,{first}", *["1,,,"] * 50, f"1,{last}", *["1,,,"] * 3])
    assert read_rows(write_file(tmp_path / "a.csv", text))[0][1:4] == expected


def test_read_table_rejects_decimal_mark_contradicted_by_later_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "MAX_ROW_BYTES", 100)
    monkeypatch.setattr(csv_text, "BATCH_BYTES", 1)
    text = "\n".join([",".join(HEADER), "1,,,1.5", "1,,,1.234", *["1,,,"] * 50, '1,,,"1,5"'])
    with pytest.raises(SepsisError, match=r"line 3: valuenum '1\.234' may have a decimal mark"):
        read_rows(write_file(tmp_path / "a.csv", text))


def test_read_table_rejects_unclosed_quotes_in_unread_column(tmp_path):
    text = 'itemid,charttime,value,valuenum,note\n1,,,1,"a\n1,,,2,b\n1,,,3,"c\n1,,,4,d\n'
    with pytest.raises(SepsisError, match="line 2: a quote is unclosed"):
        read_rows(write_file(tmp_path / "a.csv", text))


def test_read_table_skips_blank_rows_and_parses_padded_quotes(tmp_path):
    text = 'itemid, charttime, value, valuenum\n \n211, , "a, b", 1\n,,\n\n 0211.0,,,2\n618,,,3\n,,,\n'
    file = create_disk_file(str(write_file(tmp_path / "a.csv", text)))
    [(count, table)] = read_table(file, COLUMNS, item_filter=ItemFilter(("itemid",), ("211",)))
    assert (count, table["value"].to_pylist()) == (3, ["a, b", None])


@pytest.mark.parametrize(
    ("length", "cause"), [(2**17 + 1, "value is longer than 131,072"), (5_000_000, "the row is longer")]
)
def test_read_table_rejects_long_cell(length, cause, tmp_path):
    with pytest.raises(SepsisError, match=f"line 6: {cause}"):
        read_rows(write_file(tmp_path / "a.csv", f"{VALID_TEXT}1,,{'x' * length},\n"))


def test_read_table_accepts_header_without_rows(tmp_path, caplog):
    assert read_rows(write_file(tmp_path / "a.csv", ",".join(HEADER))) == []
    assert not caplog.records


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        (pa.array([1.0, 2.0**53]), "row 2: itemid is stored as a float, which has lost digits"),
        (pa.array([1.0, 2.0**24], pa.float32()), "row 2: itemid is stored as a float"),
        (pa.array([[1], [2]]), "row 1: ITEMID has the type list"),
    ],
)
def test_read_table_rejects_inexact_parquet_ids(ids, cause, tmp_path):
    pq.write_table(pa.table([ids, *[pa.nulls(2)] * 3], HEADER), tmp_path / "a.parquet")
    with pytest.raises(SepsisError, match=cause):
        read_rows(tmp_path / "a.parquet")
