"""Small raw files for the readers' tests."""

import csv
import io

from sepsis_warehouse.ingest.hourly.reading import CHALLENGE_COLUMNS


def create_challenge_rows(hours=3, **values):
    """A header and rows. `hours` is a count or the ICULOS values."""
    rows = [list(CHALLENGE_COLUMNS)]
    for hour in range(1, hours + 1) if isinstance(hours, int) else hours:
        row = {"HR": 80 + hour, "Temp": 36.5, "pH": 7.355, "Age": 61.25, "Gender": 1, "HospAdmTime": -1234.5}
        row |= {"ICULOS": hour, "SepsisLabel": 0} | values
        rows.append([str(row.get(name, "NaN")) for name in CHALLENGE_COLUMNS])
    return rows


def create_challenge_text(hours=3, **values):
    return format_csv(create_challenge_rows(hours, **values), "|")


def format_csv(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
