"""The result of a cohort study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sepsis_warehouse.cohort.databases import Database
from sepsis_warehouse.cohort.groups import MIN_PATIENT_COUNT, Group
from sepsis_warehouse.rendering.formats import format_list
from sepsis_warehouse.warehouse.summary import ANTIBIOTICS_ONLY_NOTE


@dataclass(frozen=True, repr=False)
class CohortStudy:
    """The result of `describe_cohort`. Its tables hold unrounded numbers.

    Attributes
    ----------
    page : Path
        The HTML report.
    stays : DataFrame
        The analysis table: the row of `stay_summary` for each included stay. This is patient data.
    flow : DataFrame
        Per `step`, the `stays` and `patients` that remain, and the stays `excluded` or `unknown`.
    table_one : DataFrame
        Per `column`, `level` and `group`: `known`, `missing`, `count`, `share`, `median`, `q1`, `q3`, `smd`.
    survival : DataFrame
        Per `group` and `day`: `at_risk`, `deaths`, the Kaplan-Meier `survival`, its 95% CI `low` and `high`.
    sofa : DataFrame
        Per `group` and `hour`: the `stays` in the ICU, and SOFA's `median`, `q1` and `q3`.
    cautions : list of str
        The warnings at the top of the page.
    """

    page: Path
    databases: list[Database]
    by: str | None
    overall: Group
    groups: list[Group]
    column_descriptions: pd.DataFrame
    flow: pd.DataFrame
    table_one: pd.DataFrame
    survival: pd.DataFrame
    survival_days: Sequence[int]
    log_rank_p_value: float | None
    sofa: pd.DataFrame

    def __repr__(self) -> str:
        return f"CohortStudy({len(self.stays):,} stays from {self.database_names}, {self.page})"

    @property
    def stays(self) -> pd.DataFrame:
        return self.overall.stays

    @property
    def is_synthetic(self) -> bool:
        return any(database.is_synthetic for database in self.databases)

    @property
    def database_names(self) -> str:
        return format_list([database.name for database in self.databases])

    @property
    def censored_at_discharge(self) -> list[str]:
        """Names of the databases that record no death after hospital discharge."""
        return [database.name for database in self.databases if not database.follow_up_days]

    @property
    def cautions(self) -> list[str]:
        return list(_generate_cautions(self))


def _generate_cautions(study: CohortStudy) -> Iterator[str]:
    if study.is_synthetic:
        yield "Synthetic data: these figures say nothing about real patients."
    used = [database for database in study.databases if (study.stays["source"] == database.release).any()]
    for database in used:
        if database.is_antibiotics_only:
            yield f"{database.name}: {ANTIBIOTICS_ONLY_NOTE}"
        if study.stays.loc[study.stays["source"] == database.release, "follow_up_days"].isna().all():
            yield f"{database.name}: These stays have no follow-up, so their survival is unknown."
        elif not database.follow_up_days:
            yield (
                f"{database.name}: Follow-up ends at hospital discharge. Survivors are censored at "
                "discharge, so survival is underestimated, and 28-day and 90-day outcomes are missing."
            )
    if len({database.schema for database in used}) < len(used):
        yield "Two releases of one database can hold the same patients under different ids."
    stay_counts = study.stays.groupby(["source", "patient_id"]).size()
    if len(repeated := stay_counts[stay_counts > 1]):
        yield (
            f"{len(repeated):,} of the {len(stay_counts):,} patients "
            f"{'have' if len(repeated) > 1 else 'has'} several stays here, {repeated.sum():,} in all. "
            "Each stay is counted, so one death can count more than once, confidence intervals are too "
            "narrow and p-values are too small. "
            'The condition "is_first_stay" keeps only the first ICU stay of each patient.'
        )
    if small_groups := [group for group in study.groups or [study.overall] if not group.is_described]:
        names = format_list([f"“{group.name}” (n={len(group.stays)})" for group in small_groups])
        yield f"A group of fewer than {MIN_PATIENT_COUNT} patients is counted but not described: {names}."
