"""Checks of what features may see, by running a warehouse's models on other rows."""

import pandas as pd

from sepsis_warehouse.modelling.data.feature_queries import compose_query
from tests.support.warehouse_editing import quote_relation

KEY = ["stay_key", "hour"]


def compute_model(connection, relation, swapped):
    """Compute `relation` with the `swapped` inputs. Models are materialized, since many read the events."""
    inputs = {quote_relation(name): f"({sql})" for name, sql in swapped.items()}
    inputs[quote_relation("clinical.int_stays")] = "clinical.int_stays"
    sql = compose_query(connection, quote_relation(relation), inputs)
    return connection.execute(sql.replace(" as not materialized (", " as materialized (")).df()


def compute_observations(connection, swapped):
    return compute_model(connection, "marts.observations_hourly", swapped).set_index(KEY).sort_index()


def create_cutoffs(connection, rng):
    """Fills the table `cutoffs` with a random hour of one stay of each patient, and the end of that hour."""
    stays = connection.sql("""
        select patient_key, stay_key, icu_in_at, last_hour from clinical.int_stays
        where last_hour > 0 order by stay_key
    """).df()
    stays = stays.sample(frac=1, random_state=rng).drop_duplicates("patient_key")
    stays["cutoff_hour"] = rng.integers(0, stays["last_hour"].clip(upper=60))
    stays["cutoff_at"] = stays["icu_in_at"] + pd.to_timedelta(stays["cutoff_hour"] + 1, unit="h")
    connection.register("cutoffs", stays)
    return stays.set_index("stay_key")["cutoff_hour"]


def select_stored_by_cutoff(events):
    """SQL for the rows of `events`, which are like core.events, as they stood at each patient's cutoff."""
    return f"""
        select events.* replace (if(superseded_at < cutoff_at, superseded_at, null) as superseded_at)
        from ({events}) as events inner join cutoffs using (patient_key) where known_at < cutoff_at
    """


def assert_equal_until_cutoff(complete, truncated, cutoff_hours):
    rows = complete.index.to_frame()
    hours_to_cutoff = rows["stay_key"].map(cutoff_hours) - rows["hour"]
    is_before_cutoff, is_next_hour = hours_to_cutoff >= 0, hours_to_cutoff == -1
    pd.testing.assert_frame_equal(truncated[is_before_cutoff], complete[is_before_cutoff], check_dtype=False)
    # The cutoff is tight: the hour after it does depend on the deleted rows.
    assert not truncated[is_next_hour].equals(complete[is_next_hour])
