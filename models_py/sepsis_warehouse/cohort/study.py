"""Runs a cohort study, from a warehouse to an output directory."""

from collections.abc import Sequence
from pathlib import Path

from sepsis_warehouse.cohort.databases import find_databases
from sepsis_warehouse.cohort.groups import Group, split_into_groups
from sepsis_warehouse.cohort.page import write_study
from sepsis_warehouse.cohort.queries import COHORT_TABLE, execute_query
from sepsis_warehouse.cohort.results import CohortStudy
from sepsis_warehouse.cohort.selection import select_stays
from sepsis_warehouse.cohort.sofa import compute_sofa_trajectories
from sepsis_warehouse.cohort.survival import compute_log_rank_p_value, estimate_kaplan_meier
from sepsis_warehouse.cohort.table_one import compute_table_one
from sepsis_warehouse.common.output_directory import create_output_directory
from sepsis_warehouse.common.progress import step
from sepsis_warehouse.query.results import open_sandboxed_connection


def describe_cohort(
    out: str | Path,
    db: str | Path = "warehouse.duckdb",
    *,
    source: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    by: str | None = None,
) -> CohortStudy:
    """Write a cohort's analysis table, flow diagram, Table 1, survival and SOFA curves, and methods.

    Parameters
    ----------
    out : str or Path
        A new or empty output directory. Nothing is written if an argument is invalid.
    db : str or Path
        The warehouse.
    source : str or sequence of str
        Schemas or releases, such as "mimic" or "mimic4". By default, all that have ICU records.
    where : str or sequence of str
        SQL conditions on `stay_summary`, such as "age_years >= 18". Each is one step of the flow diagram.
    by : str, optional
        A column of at most 10 categories, or a SQL condition, that defines the groups to compare.

    Returns
    -------
    CohortStudy
    """
    sources, conditions = ([value] if isinstance(value, str) else value for value in (source, where))
    with step("Describing the cohort"):
        study = compute_study(Path(db), Path(out, "cohort.html"), sources, conditions, by)
        with create_output_directory(Path(out)) as output:
            write_study(study, output.files)
    return study


def compute_study(
    db: Path, page: Path, sources: Sequence[str], conditions: Sequence[str], by: str | None
) -> CohortStudy:
    with open_sandboxed_connection(db) as connection:
        databases = find_databases(connection, sources)
        flow = select_stays(connection, databases, conditions)
        overall = Group("All", connection.table(COHORT_TABLE).order("source, stay_id").df())
        groups = [] if by is None else split_into_groups(connection, overall.stays, by)
        sofa = compute_sofa_trajectories(connection, groups or [overall])
        columns = execute_query(connection, "summary_columns", schema="icu").df()
    days = (
        range(0, 91, 15) if all(database.follow_up_days >= 90 for database in databases) else range(0, 29, 7)
    )
    return CohortStudy(
        page=page,
        databases=databases,
        by=by,
        overall=overall,
        groups=groups,
        column_descriptions=columns[["column", "description"]],
        flow=flow,
        table_one=compute_table_one(overall, groups, databases),
        survival=estimate_kaplan_meier(groups or [overall], days),
        survival_days=days,
        log_rank_p_value=compute_log_rank_p_value(groups, days[-1]),
        sofa=sofa,
    )
