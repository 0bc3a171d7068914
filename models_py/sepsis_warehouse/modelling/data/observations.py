"""The stays and hours that a source has recorded, whether or not they have labels."""

import pandas as pd

from sepsis_warehouse.modelling.data.dataset import WarehouseDataset


def read_observed_hours(dataset: WarehouseDataset) -> pd.DataFrame:
    """Read the `stay_id` and `hour` of each row of observations_hourly, sorted."""
    relation = dataset.get_relation("observations_hourly")
    return dataset.connection.sql(f"select stay_id, hour from {relation} order by all").df()


def read_observed_stays(dataset: WarehouseDataset) -> pd.DataFrame:
    """Read each `stay_id` of observations_hourly, in the cohort or not."""
    relation = dataset.get_relation("observations_hourly")
    return dataset.connection.sql(f"select distinct stay_id from {relation} order by all").df()
