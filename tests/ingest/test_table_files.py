"""Which files and columns belong to which table, before any row is read."""

from contextlib import ExitStack
from functools import cache

import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.declared_tables import read_declared_tables
from sepsis_warehouse.ingest.dictionary import read_dictionary, read_dictionary_overrides
from sepsis_warehouse.ingest.event_tables import find_table_files
from sepsis_warehouse.ingest.table_files import open_directory
from tests.support.raw_files import write_file

EVENTS = "patient_id,measured_at,code,value"
CULTURES = "patient_id,taken_at,specimen"
MEDICATIONS = "patient_id,started_at,drug,route"


@cache
def get_tables(release):
    return read_declared_tables(release, read_dictionary())


def find_files(directory, files, release="site"):
    """Adds `files` to a file for each required table. A header of None omits that file."""
    required = {
        f"{table.name}.csv": ",".join(column.name for column in table.columns if not column.is_optional)
        for table in get_tables(release)
        if not table.is_optional
    }
    for name, header in (required | files).items():
        if header is not None:
            write_file(directory / name, header)
    with ExitStack() as stack:
        files_by_table = find_table_files(
            open_directory(directory, stack), get_tables(release), is_extract=release == "site"
        )
    return {name: [file.name for file in parts] for name, parts in files_by_table.items()}


@pytest.mark.parametrize(
    "name",
    [
        "events_2024-03.csv",
        "Events (2).csv",
        "2024Q1_events.csv",
        "events March 2024.csv",
        "events/2024/a.csv",
    ],
)
def test_find_table_files_includes_parts(name, tmp_path):
    assert sorted(find_files(tmp_path, {name: EVENTS})["events"]) == sorted(
        ["events.csv", name.split("/")[-1]]
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"events_backup.csv": EVENTS}, r"events_backup\.csv looks like the table events"),
        ({"labs.csv": EVENTS}, r"labs\.csv looks like the table events"),
        ({"old/events.csv": EVENTS}, "events is in both"),
        ({"events.tsv": EVENTS}, "events is in both"),
        ({"culture.csv": "id,time"}, r"culture\.csv looks like the table cultures"),
        ({"blood_cultures.csv": CULTURES, "cultures.csv": CULTURES}, "looks like the table cultures"),
        ({"cultures.xlsx": ""}, "format is not supported"),
        ({"events_2025.xlsx": ""}, "format is not supported"),
        ({"events.csv": None, "event.csv": EVENTS}, r"has no table events .* Is it event\.csv"),
        ({"medications.csv": MEDICATIONS + ",StopDate"}, "no column ended_at, but has 'StopDate'"),
        ({"medications.csv": MEDICATIONS + ",rate_ml_h"}, "no column rate, but has 'rate_ml_h'"),
        ({"cultures.csv": CULTURES + ",is_postive"}, "no column is_positive"),
    ],
)
def test_find_table_files_rejects_similar_names(files, message, tmp_path):
    with pytest.raises(SepsisError, match=message):
        find_files(tmp_path, files)


def test_find_table_files_reports_unread_files_of_extract(tmp_path, capsys):
    others = {
        "events.xlsx": "",
        "event_codes.csv": "code,label",
        "medications.csv": MEDICATIONS + ",generated_at",
    }
    assert find_files(tmp_path, others)["events"] == ["events.csv"]
    assert "not read: 'event_codes.csv', 'medications.generated_at'." in capsys.readouterr().err


def test_find_table_files_ignores_other_mimic_tables(tmp_path):
    others = {
        "emar_detail.csv": "subject_id,emar_id,pharmacy_id",
        "d_labitems.csv": "itemid,label",
        "inputevents_cv.csv": "subject_id,itemid,charttime",
        "datetimeevents.csv": "subject_id,itemid,charttime,value",
    }
    assert all(parts == [f"{name}.csv"] for name, parts in find_files(tmp_path, others, "mimic4").items())


@pytest.mark.parametrize(
    ("name", "header", "message"),
    [
        ("units.xlsx", "", r"Save it as units\.csv"),
        ("units.csv", "variable,unit,multiplyer", "no column multiplier"),
    ],
)
def test_read_dictionary_overrides_rejects_similar_names(name, header, message, tmp_path):
    write_file(tmp_path / name, header)
    with pytest.raises(SepsisError, match=message):
        read_dictionary_overrides(tmp_path)
