"""One set of raw files holds every synthetic stay, and is built under three sets of options."""

import shutil

import pytest
from filelock import FileLock

from sepsis_warehouse import warehouse
from tests.support import edge_case_stays, random_stays, worked_stays
from tests.support.synthetic_mimic3 import Hospital

OPTIONS = {
    "default": {},
    "narrow": {
        "carry_last_value": False,
        "intubated_gcs": "normal",
        "culture_to_antibiotic_hours": 30,
        "antibiotic_to_culture_hours": 6,
        "hours_before_suspicion": 10,
        "admission_grace_hours": 24,
        "onset": "earlier",
        "exclude_children": False,
        "exclude_carevue": False,
        "exclude_later_stays": False,
        "exclude_surgical_services": False,
        "exclude_early_suspicion": False,
    },
    "wide": {
        "intubated_gcs": "as_charted",
        "cultures": "all",
        "paired_cultures": "earliest",
        "min_antibiotic_days": 1,
        "hours_after_suspicion": 60,
        "sofa_baseline": "first",
        "episodes": "first",
        "exclude_septic_on_admission": False,
        "exclude_first_measurement_rises": True,
    },
}


class SyntheticWarehouse:
    """A warehouse of the synthetic stays, which tests select by name."""

    def __init__(self, db, hospital, options):
        self.db, self.stays, self.options = db, hospital.stays, options

    def fetch_rows(self, query, *parameters):
        with warehouse.connect(self.db) as connection:
            return connection.execute(query, parameters).fetchall()

    def select(self, columns, table, name):
        """One stay's rows in the order of the table's second column. A single column is unwrapped."""
        query = f"select {columns} from (from mimic.{table} where stay_id = ? order by 2)"
        return [row[0] if len(row) == 1 else row for row in self.fetch_rows(query, self.stays[name].id)]

    def count_values(self, variable, reason):
        query = "select sum(value_count) from mimic.data_quality where variable = ? and reason = ?"
        return self.fetch_rows(query, variable, reason)[0][0]


@pytest.fixture(scope="session")
def records():
    return {f"random {seed}": random_stays.generate_record(seed) for seed in range(200)}


@pytest.fixture(scope="session")
def truncation_hours(records):
    return {
        name: int(record.hours * 0.6) - 1 for name, record in list(records.items())[:60] if record.hours > 4
    }


@pytest.fixture(scope="session")
def build_warehouse(records, truncation_hours, shared_dir):
    hospital = Hospital()
    worked_stays.admit_all(hospital)
    edge_case_stays.admit_all(hospital)
    for name, record in records.items():
        random_stays.admit_record(hospital, name, record)
    for name, hour in truncation_hours.items():
        random_stays.admit_record(hospital, f"{name} truncated", records[name], last_hour=hour)
    directory = shared_dir / "clinical-cases"

    def build_with(options):
        db = shared_dir / f"clinical-cases-{options}.duckdb"
        default = None if options == "default" else build_with("default")
        with FileLock(db.with_suffix(".once")):
            if not db.exists():
                shutil.copy(default.db, db) if default else hospital.write(directory)
                warehouse.build(db, mimic=directory, options=OPTIONS[options])
        return SyntheticWarehouse(db, hospital, OPTIONS[options])

    return build_with


@pytest.fixture(scope="session")
def default_warehouse(build_warehouse):
    return build_warehouse("default")


@pytest.fixture(
    scope="session",
    params=[pytest.param(name, marks=() if name == "default" else pytest.mark.slow) for name in OPTIONS],
)
def any_warehouse(build_warehouse, request):
    return build_warehouse(request.param)
