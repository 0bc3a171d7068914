"""A warehouse of random stay summaries, created without dbt."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import yaml

from sepsis_warehouse import describe_cohort
from sepsis_warehouse.cohort.characteristics import CHARACTERISTICS
from sepsis_warehouse.common.resources import PROJECT_DIR
from sepsis_warehouse.warehouse.migrations import migrate_warehouse

UNITS = ["=cmd|' /C calc'!A0", "<script>alert(1)</script> $x^2$ {{ 7 * 7 }}", "_medical"]
OPTION_OVERRIDES = {
    "mimic4": {"cultures": "blood", "hours_before_suspicion": "36", "sofa_baseline": "zero"},
    "eicu": {"cultures": "none", "min_antibiotic_days": "3"},
}


@pytest.fixture(scope="session")
def stays():
    rng, size = np.random.default_rng(0), 300
    samplers = {
        "continuous": lambda: pd.array(rng.gamma(2, 20, size).round(1), dtype="Float64"),
        "binary": lambda: pd.array(rng.random(size) < 0.6, dtype="boolean"),
        "nonzero": lambda: pd.array(rng.integers(0, 3, size) * 20, dtype="Int64"),
        "categorical": lambda: pd.array(rng.integers(0, 4, size), dtype="Int64"),
    }
    columns = {item.column: pd.Series(samplers[item.kind]()) for item in CHARACTERISTICS}
    frame = pd.DataFrame({name: values.mask(rng.random(size) < 0.12) for name, values in columns.items()})
    is_eicu = np.arange(size) >= 200
    # Whole days, so that deaths tie with each other and with censoring.
    death, discharge = rng.integers(0, 150, size), rng.integers(1, 25, size)
    end = np.where(is_eicu, discharge, rng.integers(40, 200, size))
    return frame.assign(
        source=np.where(is_eicu, "eicu", "mimic4"),
        # The two databases share ids.
        stay_id=(np.arange(size) % 200).astype(str),
        patient_id=rng.integers(0, 400, size).astype(str),
        hospital=rng.integers(0, 40, size).astype(str),
        care_unit=rng.choice(UNITS, size),
        hospital_days=discharge.astype(float),
        is_dead_in_hospital=death <= discharge,
        days_to_death=np.where(death <= end, death, np.nan),
        follow_up_days=np.where(np.arange(size) % 50 == 7, np.nan, np.minimum(death, end)),
    )


@pytest.fixture(scope="session")
def hours(stays):
    rng = np.random.default_rng(1)
    lengths = rng.geometric(1 / 60, len(stays))
    frame = stays.loc[stays.index.repeat(lengths), ["source", "stay_id"]]
    return frame.assign(hour=frame.groupby(level=0).cumcount(), sofa=rng.integers(0, 15, len(frame)))


@pytest.fixture(scope="session")
def db(stays, hours, tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "synthetic.duckdb"
    declared = yaml.safe_load((PROJECT_DIR / "dbt_project.yml").read_bytes())["vars"]["sepsis_options"]
    defaults = {name: str(option["default"]).lower() for name, option in declared.items()}
    with duckdb.connect(path) as connection:
        migrate_warehouse(connection)
        connection.execute("create schema icu")
        connection.from_df(stays).create("icu.stay_summary")
        connection.from_df(hours).create("icu.sofa_hourly")
        for schema, release in [("mimic", "mimic4"), ("eicu", "eicu")]:
            connection.execute(
                f"insert into meta.sources values ('{schema}', '{release}', false, '', '{release}');"
                f"create schema {schema}; create view {schema}.stay_summary as select * exclude (source)"
                f" replace (stay_id::bigint as stay_id) from icu.stay_summary where source = '{release}'"
            )
            options = [(release, *option) for option in (defaults | OPTION_OVERRIDES[release]).items()]
            connection.executemany("insert into meta.source_options values (?, ?, ?)", options)
    return path


@pytest.fixture(scope="session")
def study(db, tmp_path_factory):
    where = ["age_years >= 18", "is_sepsis -- <b>septic</b>"]
    return describe_cohort(tmp_path_factory.mktemp("study"), db, where=where, by="is_septic_shock")


@pytest.fixture(scope="session")
def groups(stays):
    """The rows of each group of `study`."""
    rows = stays.astype(object).where(stays.notna(), None).to_dict("records")
    included = [row for row in rows if (row["age_years"] or 0) >= 18 and row["is_sepsis"]]
    values_by_label = {"no": False, "yes": True, "unknown": None}
    return {
        f"Septic shock: {label}": [row for row in included if row["is_septic_shock"] is value]
        for label, value in values_by_label.items()
    }
