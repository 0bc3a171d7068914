"""On the demos, no observation depends on a row that was stored after its hour."""

import numpy as np
import pytest

from sepsis_warehouse import warehouse
from tests.support.storage_times import (
    assert_equal_until_cutoff,
    compute_observations,
    create_cutoffs,
    select_stored_by_cutoff,
)

pytestmark = pytest.mark.slow

# Each raw table of events, and its time of measurement. MIMIC-III's labs have no storetime.
RAW_TABLES = {
    "mimic3": {
        "chartevents": "charttime",
        "outputevents": "charttime",
        "procedureevents_mv": "starttime",
        "inputevents_mv": "starttime",
        "inputevents_cv": "charttime",
    },
    "mimic4": {
        "chartevents": "charttime",
        "outputevents": "charttime",
        "labevents": "charttime",
        "procedureevents": "starttime",
        "inputevents": "starttime",
    },
}
STORED_INFUSIONS = """
    from core.infusions semi join cutoffs
        on infusions.patient_key = cutoffs.patient_key and greatest(started_at, known_at) < cutoff_at
"""


@pytest.mark.parametrize("source", ["mimic3", "mimic4", "eicu"])
def test_observations_do_not_depend_on_rows_stored_later(request, source):
    with warehouse.connect(request.getfixturevalue(f"{source}_warehouse")) as connection:
        cutoff_hours = create_cutoffs(connection, np.random.default_rng(0))
        swapped = {
            f"raw_{source}.{table}": f"""
                select events.* from raw_{source}.{table} as events
                inner join cutoffs on subject_id = patient_key % 1000000000000000
                where greatest({measured_at}, storetime) < cutoff_at"""
            for table, measured_at in RAW_TABLES.get(source, {}).items()
        } or {
            "core.events": select_stored_by_cutoff("from core.events"),
            "core.infusions": STORED_INFUSIONS,
        }
        complete = compute_observations(connection, {})
        assert_equal_until_cutoff(complete, compute_observations(connection, swapped), cutoff_hours)
