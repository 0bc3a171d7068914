"""Missingness by variable, in the stays that a run was trained and evaluated on."""

from pathlib import Path

import pandas as pd

from sepsis_warehouse.explain.context import ExplanationContext
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.pooled import group_by_source
from sepsis_warehouse.rendering.formats import format_percent
from sepsis_warehouse.rendering.tables import Column, Table


def compute_missingness(context: ExplanationContext) -> pd.DataFrame:
    """By variable, the fraction of `hours` without a value, and of each group's stays without any."""
    labels = {
        variable.name: variable.label
        for variable in context.variables
        if variable.name in context.dataset.variables
    }
    stays = context.task_rows.groupby("stay_id").agg(last_hour=("hour", "max"), is_case=("label", "max"))
    stays = context.run.split[["stay_id", "part"]].join(stays, on="stay_id").reset_index(drop=True)
    counts = pd.concat(
        _count_values(dataset, source_stays)
        for dataset, _, source_stays in group_by_source(context.dataset, stays)
    )
    values = counts.reindex(columns=list(labels)).fillna(0)
    groups = {
        "stays": stays["is_case"].notna(),
        "cases": stays["is_case"] == 1,
        "others": stays["is_case"] == 0,
    }
    if stays["part"].nunique() > 1 and (is_test := stays["part"] == "test").any():
        groups |= {"training": ~is_test, "test": is_test}
    fractions = {name: (values.loc[stays.index[mask]] == 0).mean() for name, mask in groups.items()}
    table = pd.DataFrame({"label": labels, "hours": 1 - values.sum() / counts["hour"].sum(), **fractions})
    return table.sort_values(["stays", "hours"], ascending=False, kind="stable")


def _count_values(dataset: WarehouseDataset, stays: pd.DataFrame) -> pd.DataFrame:
    """On the index of `stays`, the number of values in each column of observations_hourly."""
    dataset.connection.register(
        "scored_stays", stays[["stay_id", "last_hour"]].reset_index(names="row_index")
    )
    query = Path(__file__).with_name("value_counts.sql").read_text(encoding="utf-8")
    counts = dataset.connection.sql(
        query.format(observations_hourly=dataset.get_relation("observations_hourly"))
    )
    return counts.df().set_index("row_index").reindex(stays.index, fill_value=0)


def build_missingness_table(fractions: pd.DataFrame) -> Table:
    headings = {
        "hours": "Hours with no new value",
        "stays": "Never measured: all stays",
        "cases": "Never measured: cases",
        "others": "Never measured: non-cases",
        "training": "Never measured: training",
        "test": "Never measured: test",
    }
    columns = [Column(key, heading, format_percent) for key, heading in headings.items() if key in fractions]
    caption = "Each stay counts up to its last scored hour. Scores such as SOFA derive from these variables."
    return Table(fractions, [Column("label", "Variable"), *columns], "missing data", caption)
