"""Hourly files that are a user's own: their spellings, columns, hospitals and directories."""

import gzip
import io
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.inference.records import read_frame
from sepsis_warehouse.ingest.hourly import reading
from sepsis_warehouse.ingest.hourly.reading import read_challenge
from tests.support.raw_files import create_challenge_rows, create_challenge_text, format_csv, write_file


def create_combined_text(*patients, **columns):
    """Two hours of each patient. Each extra column has a value for each patient."""
    header, *rows = create_challenge_rows(2)
    cells = zip(patients, *columns.values(), strict=True)
    return format_csv(
        [[*header, "Patient_ID", *columns], *([*row, *extra] for extra in cells for row in rows)]
    )


def read_column_by_stay(path, column):
    table = read_challenge(path)
    return dict(zip(table["stay_id"].to_pylist(), table[column].to_pylist(), strict=True))


@pytest.mark.parametrize("padding", ["", "|" * 40 + "\n"])
@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        ("Gender", "M", 1),
        ("Gender", "f", 0),
        ("Gender", " Female", 0),
        ("Gender", "MALE", 1),
        ("Gender", "Unknown", None),
        ("TroponinI", "<0.01", 0.01),
        ("TroponinI", "< 0.01", 0.01),
        ("PTT", ">150", 150),
        ("PTT", "≥150", 150),
        ("BaseExcess", "<=-30", -30),
        ("Age", "> 89", 100),
        ("SepsisLabel", "TRUE", 1),
        ("Unit1", "no", 0),
    ],
)
def test_read_challenge_parses_words_and_limits(column, text, value, padding, tmp_path):
    path = write_file(tmp_path / "a.psv", create_challenge_text(**{column: text}) + padding)
    assert read_challenge(path)[column].to_pylist() == [value] * 3


def test_read_challenge_parses_limit_with_decimal_comma(tmp_path):
    path = write_file(tmp_path / "a.psv", create_challenge_text(1, TroponinI="<0.01").replace(".", ","))
    assert read_challenge(path)["TroponinI"].to_pylist() == [0.01]


def test_read_challenge_rejects_gender_coded_1_and_2(tmp_path):
    write_file(tmp_path / "a.psv", create_challenge_text(Gender=1))
    write_file(tmp_path / "b.psv", create_challenge_text(Gender=2))
    with pytest.raises(SepsisError, match="coded 1 and 2"):
        read_challenge(tmp_path)


def test_read_challenge_reports_absent_columns(tmp_path, capsys):
    def create_text_without(*names):
        rows = create_challenge_rows(Lactate=2)
        return format_csv(
            [[x for x, name in zip(row, rows[0], strict=True) if name not in names] for row in rows]
        )

    write_file(tmp_path / "a.csv", create_text_without("TroponinI"))
    write_file(tmp_path / "b.csv", create_text_without("TroponinI", "Lactate"))
    write_file(tmp_path / "c.csv", create_text_without("TroponinI", "Lactate"))
    write_file(tmp_path / "d.csv.gz", gzip.compress(create_text_without("TroponinI").encode()))
    assert read_column_by_stay(tmp_path, "Lactate") == {"a": 2, "b": None, "c": None, "d": 2}
    assert "count as unmeasured: TroponinI, Lactate (in 2 of 4 files)." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "hospital"),
    [
        ("p000017.psv", "A"),
        ("p100017.csv", "B"),
        ("training_setB/p000017.psv", "B"),
        ("17.psv", "unknown"),
        ("p150017.psv", "unknown"),
        ("data_set_a/bed.psv", "unknown"),
    ],
)
def test_hospital_is_inferred_only_from_challenge_names(name, hospital, tmp_path):
    write_file(tmp_path / name, create_challenge_text())
    assert list(read_column_by_stay(tmp_path, "hospital").values()) == [hospital]


def test_hospital_is_not_inferred_from_patient_id(tmp_path):
    path = write_file(tmp_path / "p000001.csv", create_combined_text(17, 100017, "p000018"))
    assert read_column_by_stay(path, "hospital") == dict.fromkeys(
        ["p000017", "p100017", "p000018"], "unknown"
    )


@pytest.mark.parametrize("column", ["Hospital", "hospital_id"])
def test_hospital_is_read_from_column(column, tmp_path):
    text = create_combined_text(17, 100017, 3, **{column: ["Zürich", "73", ""]})
    path = write_file(tmp_path / "a.csv", text.encode("cp1252"))
    assert read_column_by_stay(path, "hospital") == {
        "p000017": "Zürich",
        "p100017": "73",
        "p000003": "unknown",
    }
    with pytest.raises(SepsisError, match="patient 17 is in two hospitals"):
        read_challenge(write_file(path, create_combined_text(17, 17, **{column: "NS"})))


def test_read_challenge_reads_or_reports_every_file(tmp_path, capsys):
    text = create_challenge_text()
    write_file(tmp_path / "a.psv", text)
    write_file(tmp_path / "b.csv", text.encode("utf-16"))
    write_file(tmp_path / "c.txt", text.replace("|", "\t").encode("utf-16"))
    unread = {
        "d.xlsx": b"PK\3\4",
        "e.csv": "",
        "more/h.zip": b"PK",
        "a.psv.bak": text,
        "manifest.csv": "id,age\n1,2\n",
        "notes.txt": "Exported on Monday",
    }
    for name, content in unread.items():
        write_file(tmp_path / name, content)
    assert list(read_column_by_stay(tmp_path, "HR")) == ["a", "b", "c"]
    notes = capsys.readouterr().err
    assert [name for name in unread if f"Excluded '{name}', which" not in notes] == []


def test_read_challenge_lists_files_when_none_is_readable(tmp_path):
    write_file(tmp_path / "stays.xlsx", b"PK")
    with pytest.raises(SepsisError, match=r"(?s)holds no challenge files.*stays\.xlsx"):
        read_challenge(tmp_path)


def test_file_name_is_relative_path_for_shared_names(tmp_path):
    members = {"north/export.csv": 1, "../south/Export.csv": 2, "west/other.csv": 3}
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, patient in members.items():
            archive.writestr(name, create_combined_text(patient))
    assert read_column_by_stay(tmp_path / "a.zip", "file_name") == {
        "p000001": "north/export.csv",
        "p000002": "south/Export.csv",
        "p000003": "other.csv",
    }


def create_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


UNREAD_RECORDS = {
    "ward.dat": create_challenge_text(),
    "ward": create_challenge_text(),
    "ward.csv.bz2": b"BZh",
    "ward.csv.gz": gzip.compress(create_challenge_text().encode())[:30],
    "ward.parquet": "damaged",
    "ward.xlsx": create_zip({"xl/sharedStrings.xml": "<t>ICULOS</t>"}),
    "more.zip": create_zip({"bed1.psv": create_challenge_text(), "other.psv": create_challenge_text()}),
    "bed2.xls": b"\xd0\xcf",
    "bed2.csv": create_challenge_text().partition("\n")[2],
    "labs.csv": "Patient_ID,ICULOS,Lactate\nbed1,1,4.5\n",
}


@pytest.mark.parametrize("name", UNREAD_RECORDS)
def test_read_challenge_rejects_unreadable_file_similar_to_records(name, tmp_path):
    write_file(tmp_path / "bed1.psv", create_challenge_text())
    write_file(tmp_path / name, UNREAD_RECORDS[name])
    with pytest.raises(SepsisError, match=name):
        read_challenge(tmp_path)


def test_read_challenge_excludes_archive_of_extracted_files(tmp_path, capsys):
    write_file(tmp_path / "bed1.psv", create_challenge_text())
    write_file(tmp_path / "all.zip", create_zip({"bed1.psv": create_challenge_text(), "LICENSE": "text"}))
    assert list(read_column_by_stay(tmp_path, "HR")) == ["bed1"]
    assert "Excluded 'all.zip'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("Lactate", "serum_lactate"),
        ("Creatinine", "Kreatinin [mg/dl]"),
        ("Platelets", "PLT"),
        ("Hgb", "Haemoglobin (g/L)"),
        ("SepsisLabel", "Sepsis-Label"),
        ("Patient_ID", "Patient-ID"),
        ("hospital", "Hospital (site)"),
    ],
)
def test_read_challenge_rejects_column_similar_to_absent_column(column, name, tmp_path):
    path = write_file(tmp_path / "a.csv", create_combined_text(1, hospital="N").replace(column, name))
    with pytest.raises(SepsisError, match=f"has no column {column}, but has"):
        read_challenge(path)


def test_read_challenge_accepts_unrelated_columns(tmp_path):
    path = write_file(
        tmp_path / "a.csv",
        create_combined_text(1, hospital_days=[3], patient_name=["Ann"], lactate_note=["x"]),
    )
    assert read_column_by_stay(path, "hospital") == {"p000001": "unknown"}


def test_gender_coding_is_checked_per_combined_file(tmp_path):
    write_file(tmp_path / "a.csv", create_combined_text(1).replace("61.25,1,", "61.25,0,"))
    write_file(tmp_path / "b.csv", create_combined_text(2).replace("61.25,1,", "61.25,2,"))
    with pytest.raises(SepsisError, match=r"b\.csv seems to be coded 1 and 2"):
        read_challenge(tmp_path)


def test_read_challenge_error_escapes_control_characters(tmp_path):
    with pytest.raises(SepsisError, match=r"stay id 'a\\x1b\[2J' has a non-printable"):
        read_challenge(write_file(tmp_path / "a.csv", create_combined_text("a\x1b[2J")))


def test_read_challenge_handles_stays_that_span_batches(tmp_path, monkeypatch):
    def read_in_batches(rows):
        path, read_batches = write_file(tmp_path / "a.csv", format_csv([header, *rows])), reading.read_batches
        with monkeypatch.context() as patch:
            patch.setattr(
                reading,
                "read_batches",
                lambda *args: (pa.table(each) for rows in read_batches(*args) for each in rows.to_batches(3)),
            )
            return read_challenge(path)

    header = [*create_challenge_rows()[0], "Patient_ID", "hospital"]
    rows = [[*row, patient, "N"] for row in create_challenge_rows(4)[1:] for patient in (7, 8)]
    table = read_in_batches(rows)
    assert table.equals(read_challenge(tmp_path / "a.csv"))
    assert table["row_number"].to_pylist() == [0, 0, 1, 1, 2, 2, 3, 3]
    with pytest.raises(SepsisError, match="patient 7 has more than one row for ICULOS 1"):
        read_in_batches([*rows, rows[0]])
    with pytest.raises(SepsisError, match="patient 7 has no hospital in its first rows"):
        read_in_batches([*([*row[:-1], ""] for row in rows[:3]), *rows[3:]])


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype("str"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("float32"),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype({"SepsisLabel": bool, "Patient_ID": "category"}).assign(Gender="M"),
        lambda frame: frame.set_index(["Patient_ID", "ICULOS"]),
    ],
)
def test_dataframe_gives_same_rows_as_file(convert, tmp_path):
    path = write_file(tmp_path / "stay.csv", create_combined_text(1, 2))
    assert read_frame(convert(pd.read_csv(path))).equals(read_challenge(path))


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda frame: frame.assign(HR=[80, "high"]), "The DataFrame, row 2: HR 'high' is not a number"),
        (lambda frame: frame.assign(HR=[80, float("inf")]), "The DataFrame, row 2: HR 'inf'"),
        (lambda frame: frame.assign(ICULOS=[1, -1]), "The DataFrame, row 2: ICULOS is -1"),
        (lambda frame: frame.assign(Temp=98.6), "Temp in The DataFrame looks like °F"),
        (lambda frame: frame[:0], "The DataFrame has a header but no rows"),
    ],
)
def test_dataframe_error_names_row_and_cause(convert, message):
    with pytest.raises(SepsisError, match=message):
        read_frame(convert(pd.read_csv(io.StringIO(create_combined_text(1)))))
