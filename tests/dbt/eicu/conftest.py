import duckdb
import pytest
from filelock import FileLock

from sepsis_warehouse import warehouse
from tests.support.eicu_cases import TABLES


@pytest.fixture(scope="session")
def cases_directory(shared_dir):
    """The directory with the warehouse of eicu_cases (cases.duckdb) and its build's notes (notes.txt)."""
    directory = shared_dir / "eicu-cases"
    with FileLock(shared_dir / "eicu-cases.once"):
        if not (directory / "notes.txt").exists():
            directory.mkdir(exist_ok=True)
            TABLES.write_files(directory)
            # Each stay has only the records of its rule, so the hospital covers few of SOFA's inputs.
            options = {"require_sofa_inputs": False}
            notes = warehouse.build(directory / "cases.duckdb", eicu=directory, options=options).notes
            (directory / "notes.txt").write_text("\n".join(notes), encoding="utf-8")
    return directory


@pytest.fixture(scope="module")
def cases_connection(cases_directory):
    with duckdb.connect(cases_directory / "cases.duckdb", read_only=True) as connection:
        yield connection


@pytest.fixture
def get_value(cases_connection):
    def select_one(name, table, expression, condition="true"):
        query = f"select {expression} from eicu.{table} where stay_id = ? and {condition}"
        [(value,)] = cases_connection.execute(query, [TABLES.stay_ids[name]]).fetchall()
        return value

    return select_one
