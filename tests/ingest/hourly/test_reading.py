import gzip
import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.hourly import batching
from sepsis_warehouse.ingest.hourly.reading import read_challenge
from tests.support.raw_files import create_challenge_rows, create_challenge_text, format_csv, write_file

STAYS = {
    "training_setA/p000001.psv": create_challenge_rows([1, 2, 5]),
    "training_setA/p000002.psv": create_challenge_rows(2, SepsisLabel=1, Lactate=2.25),
    "training_setB/p100003.psv": create_challenge_rows(4, Temp=39.125),
}


def write_stays(directory, encode_rows=lambda rows: format_csv(rows, "|"), suffix=".psv"):
    for name, rows in STAYS.items():
        write_file((directory / name).with_suffix(suffix), encode_rows(rows))
    return directory


def read_rows(path):
    return read_challenge(path).drop_columns("file_name").to_pylist()


@pytest.fixture(scope="module")
def expected_rows(tmp_path_factory):
    return read_rows(write_stays(tmp_path_factory.mktemp("expected_rows")))


def test_read_challenge_returns_values_with_null_for_nan(expected_rows):
    names = ("stay_id", "hospital", "row_number", "ICULOS", "HR", "Lactate", "SepsisLabel")
    assert [tuple(row[name] for name in names) for row in expected_rows[1:6]] == [
        ("p000001", "A", 1, 2, 82, None, 0),
        ("p000001", "A", 2, 5, 85, None, 0),
        ("p000002", "A", 0, 1, 81, 2.25, 1),
        ("p000002", "A", 1, 2, 82, 2.25, 1),
        ("p100003", "B", 0, 1, 81, None, 0),
    ]


def encode_parquet(rows):
    columns = {name: pa.array(map(float, cells), pa.float32()) for name, *cells in zip(*rows, strict=True)}
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


ENCODERS = {
    "UTF-16": lambda rows: format_csv(rows, "\t", lineterminator="\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda rows: ("\ufeff" + format_csv(rows)).encode("utf-16-be"),
    "Windows-1252": lambda rows: format_csv([[*row, "Zoë’s °"] for row in rows], ";").encode("cp1252"),
    "byte-order mark": lambda rows: "\ufeff" + format_csv(rows, "|"),
    "CRLF": lambda rows: format_csv(rows, "|", lineterminator="\r\n"),
    "CR": lambda rows: format_csv(rows, "|", lineterminator="\r"),
    "no last newline": lambda rows: format_csv(rows, "|").rstrip(),
    "reordered": lambda rows: format_csv([row[::-1] for row in rows], "|"),
    "extra columns": lambda rows: format_csv(
        [["id", *rows[0], "note"], *([n, *row, "a,\nb"] for n, row in enumerate(rows[1:]))]
    ),
    "lower-case header": lambda rows: format_csv([[name.lower() for name in rows[0]], *rows[1:]], "|"),
    "empty rows": lambda rows: format_csv([rows[0], [], rows[1], [""] * 41, *rows[2:], [], [" "]], "|"),
    "title": lambda rows: format_csv([["Export of HR, Temp", "2019"], [], *rows]),
    "tabs": lambda rows: format_csv(rows, "\t"),
    "quoted": lambda rows: format_csv(rows, quoting=1),
    "padded": lambda rows: format_csv(rows, "|").replace("|", " | "),
    "decimal commas": lambda rows: format_csv(rows, ";").replace(".", ","),
    "grouped thousands": lambda rows: format_csv(rows, ";").replace(".", ",").replace("1234", "1.234"),
    "NA": lambda rows: format_csv(rows, "|").replace("NaN", "NA"),
    "empty cells": lambda rows: format_csv(rows, "|").replace("NaN", ""),
}


@pytest.mark.parametrize("form", ENCODERS)
def test_read_challenge_accepts_file_format(form, expected_rows, tmp_path):
    assert read_rows(write_stays(tmp_path, ENCODERS[form])) == expected_rows


def test_read_challenge_accepts_mixed_formats(expected_rows, tmp_path):
    for (name, rows), form in zip(STAYS.items(), ["CRLF", "decimal commas", "reordered"], strict=True):
        write_file(tmp_path / name, ENCODERS[form](rows))
    (tmp_path / "training_setA/p000002.psv").rename(tmp_path / "training_setA/p000002.csv")
    assert read_rows(tmp_path) == expected_rows


def test_read_challenge_accepts_gzip_and_parquet(expected_rows, tmp_path):
    assert (
        read_rows(
            write_stays(tmp_path / "a", lambda rows: gzip.compress(format_csv(rows).encode()), ".csv.gz")
        )
        == expected_rows
    )
    assert read_rows(write_stays(tmp_path / "b", encode_parquet, ".parquet")) == expected_rows


def test_read_challenge_ignores_hidden_files_and_special_directory_names(expected_rows, tmp_path):
    directory = write_stays(tmp_path / 'Zoë\'s {data} [2019] "*"' / "training")
    write_file(directory / "training_setA/._p000001.psv", b"\0\5\26")
    write_file(directory / "__MACOSX/p000001.psv", b"\0\5\26")
    write_file(directory / "manifest.csv", "id,note\n1,x\n")
    (directory / "loop").symlink_to(directory)
    assert read_rows(directory.parent) == expected_rows


def test_read_challenge_accepts_zip(expected_rows, tmp_path):
    with zipfile.ZipFile(tmp_path / "training.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, rows in STAYS.items():
            archive.writestr(name, format_csv(rows, "|"))
        archive.writestr("__MACOSX/._p000001.psv", b"\0")
    assert read_rows(tmp_path / "training.zip") == read_rows(tmp_path) == expected_rows


def create_combined_rows(patient=lambda name: int(name[-10:-4])):
    body = [[n, *row, patient(name)] for name, rows in STAYS.items() for n, row in enumerate(rows[1:])]
    return [["Hour", *create_challenge_rows()[0], "Patient_ID"], *body]


@pytest.mark.parametrize("patient", [lambda name: int(name[-10:-4]), lambda name: name[-11:]])
@pytest.mark.parametrize("is_large", [False, True])
def test_read_challenge_accepts_combined_file(patient, is_large, expected_rows, tmp_path, monkeypatch):
    if is_large:
        monkeypatch.setattr(batching, "SMALL_FILE_BYTES", 0)
        monkeypatch.setattr(batching, "MIN_BATCH_ROWS", 1)
    # A bare number says nothing of the hospital. The challenge's file name does.
    overrides = {} if isinstance(patient("p000001.psv"), str) else {"hospital": "unknown"}
    rows = read_rows(write_file(tmp_path / "Dataset.csv", format_csv(create_combined_rows(patient))))
    assert rows == [row | overrides for row in expected_rows]


def test_read_challenge_keeps_row_order_and_file_name(tmp_path):
    header, *rows = create_combined_rows()
    table = read_challenge(
        write_file(tmp_path / "all.csv", format_csv([header, rows[3], rows[1], rows[4], rows[0]]))
    )
    assert table["stay_id"].to_pylist() == ["p000002", "p000001", "p000002", "p000001"]
    assert table["row_number"].to_pylist() == [0, 0, 1, 1]
    assert table["ICULOS"].to_pylist() == [1, 2, 2, 1]
    assert set(table["file_name"].to_pylist()) == {"all.csv"}


def test_read_challenge_accepts_file_without_labels(tmp_path):
    table = read_challenge(
        write_file(tmp_path / "bed 4.psv", format_csv([row[:-1] for row in create_challenge_rows(2)], "|"))
    )
    assert table.select(["stay_id", "hospital", "SepsisLabel"]).to_pylist()[1] == {
        "stay_id": "bed 4",
        "hospital": "unknown",
        "SepsisLabel": None,
    }


VALID_TEXT = create_challenge_text()
INVALID_TEXTS = {
    "is empty": "",
    "has a header but no rows": create_challenge_text(0),
    "has no header": VALID_TEXT.partition("\n")[2],
    "has no column Temp": VALID_TEXT.replace("Temp", "T"),
    "has 2 columns for HR": VALID_TEXT.replace("O2Sat", "hr"),
    "line 4: the header has 41 fields, but this row has 39": VALID_TEXT[:-5],
    "line 3: HR '8 2' is not a number": VALID_TEXT.replace("82", "8 2"),
    "line 3: HR 'inf' is not a number": VALID_TEXT.replace("82", "inf"),
    "line 3: HR '1e999' is too large": VALID_TEXT.replace("82", "1e999"),
    "line 3: a quote is unclosed": VALID_TEXT.replace("82", '"82'),
    "line 2: Platelets '1,234' may have a decimal mark": create_challenge_text(
        Temp=37, pH=7, Age=9, HospAdmTime=0, Platelets="1,234"
    ),
    "has more than one row for ICULOS 2": create_challenge_text([1, 2, 2]),
    "line 2: ICULOS is missing": create_challenge_text(ICULOS="NaN"),
    "line 5: ICULOS is missing": VALID_TEXT + "|".join(["NaN"] * 41) + "\n",
    "line 3: ICULOS is 1.5": create_challenge_text([1, 1.5]),
    "line 3: ICULOS is 1e+06, but must be a whole hour from 0 to 87,660": create_challenge_text(
        [1, 1_000_000]
    ),
    "SepsisLabel is 2": create_challenge_text(SepsisLabel=2),
    "lacks SepsisLabel on 1 of its 3 rows": VALID_TEXT[:-2],
    "is UTF-16 with no byte-order mark": VALID_TEXT.encode("utf-16-le"),
    "is truncated or corrupt": VALID_TEXT.encode("utf-16")[:-1],
    "line 2: Gender 'W' is not a number": create_challenge_text(Gender="W"),
    "line 2: Lactate '<low' is not a number": create_challenge_text(Lactate="<low"),
    "has no column Lactate, but has 'Lactate (mg/dL)'": VALID_TEXT.replace("Lactate", "Lactate (mg/dL)"),
    "has no column Hgb, but has 'hemoglobin'": VALID_TEXT.replace("Hgb", "hemoglobin"),
}


@pytest.mark.parametrize("cause", INVALID_TEXTS)
def test_read_challenge_error_names_file_and_cause(cause, tmp_path):
    write_file(write_stays(tmp_path) / "training_setA/p000009.psv", INVALID_TEXTS[cause])
    with pytest.raises(SepsisError, match=r"p000009\.psv") as error:
        read_challenge(tmp_path)
    assert cause in str(error.value)


def test_read_challenge_infers_decimal_mark_per_file(tmp_path):
    write_file(tmp_path / "p000001.psv", VALID_TEXT)
    write_file(tmp_path / "p000002.psv", create_challenge_text(Temp=37, pH="7,355", Age=9, HospAdmTime=0))
    with pytest.raises(SepsisError, match=r"p000002\.psv, line 2: pH '7,355' may have"):
        read_challenge(tmp_path)


def test_read_challenge_rejects_stay_in_two_files(tmp_path):
    write_file(write_stays(tmp_path) / "copy/p000002.psv", VALID_TEXT)
    with pytest.raises(SepsisError, match=r"Stay p000002 is in both .*copy.* and .*training_setA"):
        read_challenge(tmp_path)


@pytest.mark.parametrize(
    ("patient", "message"),
    [
        (lambda name: "7", "patient 7 has more than one row for ICULOS 1"),
        (lambda name: "" if "100003" in name else name, "a row with no patient"),
        (lambda name: "07" if "100003" in name else "7", "has patients '7' and '07'"),
    ],
)
def test_read_challenge_rejects_ambiguous_patient_ids(patient, message, tmp_path):
    with pytest.raises(SepsisError, match=message):
        read_challenge(write_file(tmp_path / "all.csv", format_csv(create_combined_rows(patient))))


def test_read_challenge_rejects_missing_or_empty_directory(tmp_path):
    with pytest.raises(SepsisError, match="absent does not exist"):
        read_challenge(tmp_path / "absent")
    with pytest.raises(SepsisError, match="holds no challenge files"):
        read_challenge(tmp_path)


def test_read_challenge_rejects_excessive_compression_ratio(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("p000001.psv", VALID_TEXT.encode() + b"\n" * 70_000_000)
    with pytest.raises(SepsisError, match=r"a\.zip decompresses to more than 200 times"):
        read_challenge(tmp_path / "a.zip")
