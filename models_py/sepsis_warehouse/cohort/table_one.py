"""Table 1: the statistics of each characteristic in each group, and their layout for a manuscript."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from sepsis_warehouse.cohort.characteristics import CHARACTERISTICS, Characteristic
from sepsis_warehouse.cohort.databases import Database
from sepsis_warehouse.cohort.groups import MIN_PATIENT_COUNT, Group
from sepsis_warehouse.rendering.formats import UNDEFINED, format_count, format_decimal, format_percent
from sepsis_warehouse.rendering.tables import Column, Table

_STATISTICS = ["known", "missing", "count", "share", "median", "q1", "q3", "smd"]


def compute_table_one(overall: Group, groups: Sequence[Group], databases: Sequence[Database]) -> pd.DataFrame:
    """Return one row per characteristic, level and group, starting with `overall`."""
    described = [group for group in (overall, *groups) if group.is_described]
    compared = [group for group in groups if group.is_compared]
    rows = []
    for characteristic in (item for item in CHARACTERISTICS if item.column in overall.stays):
        for level, values in _encode_levels(characteristic, overall.stays, databases):
            is_proportion = characteristic.kind != "continuous"
            smd = compute_smd([_select_group(values, group) for group in compared], is_proportion)
            rows += [
                {"column": characteristic.column, "level": level, "group": group.name, "smd": smd}
                | _compute_statistics(_select_group(values, group), is_proportion)
                for group in described
            ]
    return pd.DataFrame(rows, columns=["column", "level", "group", *_STATISTICS]).astype({"count": "Int64"})


def compute_smd(samples: Sequence[pd.Series], is_proportion: bool) -> float:
    """Return the largest absolute standardised mean difference between two samples (Austin 2009)."""
    moments = [(sample.mean(), sample.var(ddof=0 if is_proportion else 1)) for sample in samples]
    differences = [
        abs(mean - other_mean) / np.sqrt((variance + other_variance) / 2) if mean != other_mean else 0.0
        for (mean, variance), (other_mean, other_variance) in combinations(moments, 2)
        if variance + other_variance > 0 or mean == other_mean
    ]
    return max(differences, default=np.nan)


def _encode_levels(
    characteristic: Characteristic, stays: pd.DataFrame, databases: Sequence[Database]
) -> Iterator[tuple[str, pd.Series]]:
    """Yield a continuous variable unchanged, and each level of any other as 0 or 1. NULL becomes NaN."""
    if characteristic.subset_column:
        stays = stays[stays[characteristic.subset_column].fillna(False).astype(bool)]
    values = stays[characteristic.column]
    # Beyond a database's follow-up, an outcome is known for deaths and unknown for most survivors.
    covered_releases = [
        item.release for item in databases if item.follow_up_days >= characteristic.follow_up_days
    ]
    values = values.where(stays["source"].isin(covered_releases))
    if characteristic.kind == "nonzero":
        values = values.astype("Float64") > 0
    if characteristic.kind != "categorical" or values.isna().all():
        yield "", values.astype("Float64").astype(float)
        return
    for level in sorted(values.dropna().unique()):
        yield str(level), (values == level).astype("Float64").astype(float).where(values.notna())


def _select_group(values: pd.Series, group: Group) -> pd.Series:
    return values[values.index.isin(group.stays.index)]


def _compute_statistics(values: pd.Series, is_proportion: bool) -> dict[str, Any]:
    counts = {"known": values.count(), "missing": values.isna().sum()}
    if is_proportion:
        return counts | {"count": values.sum(min_count=1), "share": values.mean()}
    return counts | dict(zip(["q1", "median", "q3"], values.quantile([0.25, 0.5, 0.75]), strict=True))


def find_unavailable_characteristics(statistics: pd.DataFrame) -> list[Characteristic]:
    known = statistics.groupby("column")["known"].sum()
    return [item for item in CHARACTERISTICS if known.get(item.column) == 0]


def format_table_one(statistics: pd.DataFrame, overall: Group, groups: Sequence[Group]) -> Table:
    shown = [group for group in (overall, *groups) if group.is_described]
    unavailable, section = find_unavailable_characteristics(statistics), ""
    rows: list[dict[str, Any]] = []
    for characteristic in (item for item in CHARACTERISTICS if item not in unavailable):
        selected = statistics[statistics["column"] == characteristic.column]
        if len(selected) and characteristic.section != section:
            rows.append({"label": (section := characteristic.section), "is_section": True})
        for level, part in selected.groupby("level", sort=False):
            cells = part.to_dict("records")
            is_large = cells[0]["q3"] >= 100
            rows.append(
                {
                    "label": f"{characteristic.label}: {level}" if level else characteristic.label,
                    "missing": format_count(cells[0]["missing"]),
                    "smd": format_decimal(cells[0]["smd"], 2),
                }
                | {f"group {index}": _format_cell(cell, is_large) for index, cell in enumerate(cells)}
            )
    columns = [
        Column("label", "Characteristic, median [IQR] or n (%)"),
        *(
            Column(f"group {index}", f"{group.name} (n={len(group.stays):,})", _prevent_iqr_wrap)
            for index, group in enumerate(shown)
        ),
        Column("missing", "Missing", str),
        *[Column("smd", "SMD", str)] * (sum(group.is_compared for group in groups) > 1),
    ]
    frame = pd.DataFrame(rows, columns=["is_section", *(column.key for column in columns)], dtype=object)
    return Table(frame.fillna(""), columns, "Table 1", highlight=lambda row: bool(row["is_section"]))


def _format_cell(statistics: dict[Any, Any], is_large: bool) -> str:
    if statistics["known"] < (MIN_PATIENT_COUNT if pd.notna(statistics["median"]) else 1):
        return UNDEFINED
    if pd.notna(statistics["median"]):
        format_value = format_count if is_large else partial(format_decimal, places=1)
        return "{} [{}, {}]".format(*(format_value(statistics[key]) for key in ("median", "q1", "q3")))
    denominator = f"/{statistics['known']:,}" if statistics["missing"] else ""
    return f"{format_count(statistics['count'])}{denominator} ({format_percent(statistics['share'])})"


def _prevent_iqr_wrap(cell: str) -> str:
    """Allow a line break before the interquartile range, but not inside it."""
    median, bracket, quartiles = cell.partition("[")
    return (
        Markup('{}<span style="white-space:nowrap">[{}</span>').format(median, quartiles) if bracket else cell
    )
