"""Raw tables that would give wrong labels stop the build."""

import duckdb
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.warehouse.loading import load_raw_tables
from tests.support import synthetic_mimic3, synthetic_mimic4

REQUIRED_TABLES = [
    "patients",
    "admissions",
    "chartevents",
    "labevents",
    "outputevents",
    "prescriptions",
    "microbiologyevents",
]


def write_mimic3(directory, without=None, sex="F"):
    hospital = synthetic_mimic3.Hospital()
    hospital.admit("only", sex=sex).lab(1, "creatinine", 1).urine(1, 50).culture(1)
    hospital.rows.pop(without, None)
    return hospital.write(directory)


def write_mimic4(directory, without=None, sex="F"):
    hospital = synthetic_mimic4.Hospital()
    hospital.admit("only", sex=sex).lab(1, 50912, 1).urine(1, 50).culture(1)
    hospital.rows.pop(without, None)
    return hospital.write(directory)


@pytest.fixture(params=[write_mimic3, write_mimic4])
def load_with(request, tmp_path):
    with duckdb.connect() as connection:
        yield lambda **changes: load_raw_tables(connection, mimic=request.param(tmp_path, **changes))


@pytest.mark.parametrize("table", REQUIRED_TABLES)
def test_load_rejects_an_empty_required_table(load_with, table):
    with pytest.raises(SepsisError, match=rf"(?i){table}\.csv.* has a header but no rows"):
        load_with(without=table)


@pytest.mark.parametrize("sex", ["1", "W", "Mal"])
def test_load_rejects_an_invalid_sex(load_with, sex):
    load_with(sex="Female")
    with pytest.raises(SepsisError, match=rf"(?i)patients\.csv.* has the gender '{sex}'"):
        load_with(sex=sex)


@pytest.mark.parametrize(
    ("generator", "lab", "table"),
    [(synthetic_mimic3, "creatinine", "inputevents_mv"), (synthetic_mimic4, 50912, "inputevents")],
)
def test_load_rejects_many_stays_with_no_infusion(generator, lab, table, tmp_path):
    hospital = generator.Hospital()
    for number in range(20):
        hospital.admit(f"stay {number}").lab(1, lab, 1).urine(1, 50).culture(1)
    hospital.rows.pop(table, None)
    expected_message = rf"(?i){table}\.csv.* has a header but no rows"
    with duckdb.connect() as connection, pytest.raises(SepsisError, match=expected_message):
        load_raw_tables(connection, mimic=hospital.write(tmp_path))
