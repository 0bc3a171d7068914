"""SOFA over the first week, among the stays that are still in the ICU."""

from collections.abc import Sequence

import duckdb
import pandas as pd

from sepsis_warehouse.cohort.groups import MIN_PATIENT_COUNT, Group
from sepsis_warehouse.cohort.queries import execute_query

LAST_HOUR = 7 * 24
_COLUMNS = ["group", "hour", "stays", "median", "q1", "q3"]


def compute_sofa_trajectories(connection: duckdb.DuckDBPyConnection, groups: Sequence[Group]) -> pd.DataFrame:
    """Return each group's stay count and SOFA quartiles, every six hours."""
    group_stays = [
        group.stays[["source", "stay_id", "patient_id"]].assign(group_index=index)
        for index, group in enumerate(groups)
        if group.is_described
    ]
    if not group_stays:
        return pd.DataFrame(columns=_COLUMNS)
    connection.register("group_stays", pd.concat(group_stays))
    points = execute_query(
        connection, "sofa_quartiles", last_hour=LAST_HOUR, min_patient_count=MIN_PATIENT_COUNT
    ).df()
    return points.assign(group=[groups[index].name for index in points["group_index"]])[_COLUMNS]
