"""What `sepsis codes` writes, and what it keeps of an existing codes.csv."""

import csv

import pytest

from sepsis_warehouse.codes.drafting import draft_codes

EVENTS_HEADER = "patient_id,measured_at,code,value,unit\n"


@pytest.fixture
def run_draft(tmp_path):
    def write_and_draft(events, drugs=(), codes=None):
        rows = "".join(f"p1,2024-03-30 23:00,{row}\n" for row in events)
        (tmp_path / "events.csv").write_text(EVENTS_HEADER + rows, encoding="utf-8")
        if drugs:
            rows = "".join(f"p1,2024-03-30 23:00,{drug},IV\n" for drug in drugs)
            (tmp_path / "medications.csv").write_text(
                f"patient_id,started_at,drug,route\n{rows}", encoding="utf-8"
            )
        if codes:
            (tmp_path / "codes.csv").write_bytes(codes)
        draft_codes(tmp_path)
        with (tmp_path / "codes.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return write_and_draft


def select_columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_draft_codes_withholds_unlisted_example_texts(run_draft):
    rows = run_draft(["Nurse,Anna Example,", "Nurse,Anna Example,", "O2,Nasal cannula,", "Pulse,80,"])
    assert select_columns(rows, "code", "example") == [
        ("Nurse", "(free text)"),
        ("O2", "Nasal cannula"),
        ("Pulse", ""),
    ]


def test_draft_codes_keeps_existing_columns_rows_and_entries(run_draft):
    codes = (
        "Code;variable;unit;kind;note;count\r\n"
        'KREA;creatinine;;;"n/a;\r\nm²";99\r\n'
        "\r\n"
        "LAC;;mg/dL;;007;\r\n"
        "'=HF();heart_rate;;;;\r\n"
        "Retired;;;;ask the lab;5\r\n"
        "Maske;face mask;;Text;;\r\n"
        ";;;;checked in März;\r\n"
    ).encode("windows-1252")
    events = ["KREA,88,µmol/L", "KREA,90,µmol/L", "=HF(),80,", "LAC,2,mmol/L", "NA,140,mmol/L"]
    rows = run_draft(events, codes=codes)
    assert select_columns(rows, "kind", "code", "variable", "unit", "count", "note") == [
        ("event", "KREA", "creatinine", "", "2", "n/a;\r\nm²"),
        ("event", "'=HF()", "heart_rate", "", "1", ""),
        ("event", "LAC", "", "mg/dL", "1", "007"),
        ("event", "NA", "", "mmol/L", "1", ""),
        ("event", "Retired", "", "", "", "ask the lab"),
        ("text", "Maske", "face mask", "", "", ""),
        ("event", "", "", "", "", "checked in März"),
    ]
    assert run_draft(events) == rows


def test_draft_codes_accepts_existing_file_without_rows(run_draft):
    rows = run_draft(["HF,80,"], codes=b"code,variable,,note,note\n")
    assert select_columns(rows, "code", "column_3", "note", "note_5") == [("HF", "", "", "")]


@pytest.mark.slow
def test_draft_codes_classifies_drugs_with_undecided_first(run_draft):
    drugs = ["Tazocin", "Tazocin", "Heparin", "Mix A", "Mix B", "NA", "NORAD", "Tobradex"]
    rows = run_draft(["HF,80,"], drugs, b"kind,code,variable\ndrug,Mix A,Other\ndrug,Mix B,meropenem\n")
    assert select_columns(rows, "code", "drug_category", "suggested_variable") == [
        ("HF", "", "heart_rate"),
        ("NA", "undecided", ""),
        ("Tazocin", "antibacterial", "piperacillin"),
        ("Heparin", "other", ""),
        ("Mix A", "other", ""),
        ("Mix B", "antibacterial", "meropenem"),
        ("NORAD", "vasopressor", "norepinephrine"),
        ("Tobradex", "non_systemic", ""),
        ("IV", "", ""),
    ]
