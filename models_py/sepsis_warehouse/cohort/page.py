"""The study as one HTML page, and each of its figures and tables as a file."""

from pathlib import Path

import duckdb
import pandas as pd

from sepsis_warehouse.cohort import table_one
from sepsis_warehouse.cohort.charts import has_bands, plot_flow_diagram, plot_sofa_trajectories, plot_survival
from sepsis_warehouse.cohort.methods import render_methods, tabulate_options
from sepsis_warehouse.cohort.results import CohortStudy
from sepsis_warehouse.cohort.survival import TABULATED_DAYS, compute_survival_times
from sepsis_warehouse.common.csv_export import write_csv
from sepsis_warehouse.rendering.charts import Chart
from sepsis_warehouse.rendering.formats import format_count, format_number, format_percent
from sepsis_warehouse.rendering.page import render_page
from sepsis_warehouse.rendering.tables import Column, Table

_TITLES = {"flow": "Selection of the cohort", "survival": "Survival", "sofa": "SOFA over the first week"}


def write_study(study: CohortStudy, directory: Path) -> None:
    charts, tables, methods = _create_charts(study), _create_tables(study), render_methods(study)
    for name, chart in charts.items():
        chart.save(directory / name, is_synthetic=study.is_synthetic)
    for name, table in tables.items():
        (directory / f"{name}.csv").write_bytes(table.to_csv(study.is_synthetic))
    _write_data_files(study, directory)
    (directory / "methods.txt").write_text(methods.to_text(), encoding="utf-8")
    page = render_page(
        Path(__file__).with_name("cohort.html"),
        title="Cohort study",
        is_synthetic=study.is_synthetic,
        study=study,
        overall_rows=study.table_one[study.table_one["group"] == study.overall.name].to_dict("records"),
        unavailable_labels=[
            item.label for item in table_one.find_unavailable_characteristics(study.table_one)
        ],
        no_follow_up_count=len(study.stays)
        - len(compute_survival_times(study.stays, study.survival_days[-1])),
        has_bands=has_bands,
        charts=charts,
        titles=_TITLES,
        tables=tables,
        methods=methods,
    )
    (directory / study.page.name).write_text(page, encoding="utf-8")


def _write_data_files(study: CohortStudy, directory: Path) -> None:
    frames = {
        "cohort": study.stays,
        "columns": study.column_descriptions,
        "flow": study.flow,
        "table_one_numbers": study.table_one,
        "survival_numbers": study.survival,
        "sofa_numbers": study.sofa,
    }
    marker = {"Data": "synthetic"} if study.is_synthetic else {}
    study.stays.assign(**marker).to_parquet(directory / "cohort.parquet", index=False)
    for name, frame in frames.items():
        with (directory / f"{name}.csv").open("wb") as file:
            write_csv(duckdb.from_df(frame.assign(**marker)), file)


def _create_charts(study: CohortStudy) -> dict[str, Chart]:
    groups = study.groups or [study.overall]
    notes = _format_definition_notes(study)
    charts = {"flow": plot_flow_diagram(study.flow, study.database_names, notes)}
    if len(study.survival):
        censoring_notes = [
            f"In {name}, follow-up ends at hospital discharge." for name in study.censored_at_discharge
        ]
        charts["survival"] = plot_survival(
            study.survival, groups, study.survival_days, censoring_notes + notes
        )
    if len(study.sofa):
        charts["sofa"] = plot_sofa_trajectories(study.sofa, groups, notes)
    return charts


def _format_definition_notes(study: CohortStudy) -> list[str]:
    return [
        f"In {item.name}, suspicion of infection rests on antibiotics alone."
        for item in study.databases
        if item.is_antibiotics_only
    ]


def _create_tables(study: CohortStudy) -> dict[str, Table]:
    days = study.survival[study.survival["day"].isin(TABULATED_DAYS)]
    return {
        "table_one": table_one.format_table_one(study.table_one, study.overall, study.groups),
        "survival": Table(
            days,
            [
                Column("group", "Group"),
                Column("day", "Day", format_count),
                Column("at_risk", "At risk", format_count),
                Column("deaths", "Deaths", format_count),
                Column("survival", "Alive", format_percent, interval=("low", "high")),
            ],
            "Survival",
            "Cumulative deaths, and Kaplan-Meier survival (95% CI).",
        ),
        "sofa": _create_sofa_table(study.sofa),
        "options": Table(
            tabulate_options(study.databases),
            [
                Column("option", "Option"),
                *(Column(database.release, database.name) for database in study.databases),
                Column("meaning", "Meaning"),
            ],
            "Options",
        ),
    }


def _create_sofa_table(points: pd.DataFrame) -> Table:
    return Table(
        points[points["hour"].isin({24, 72, 168})].assign(day=lambda rows: rows["hour"] / 24),
        [
            Column("group", "Group"),
            Column("day", "Day", format_count),
            Column("stays", "In the ICU", format_count),
            Column("median", "SOFA", format_number, interval=("q1", "q3")),
        ],
        "SOFA",
        "Median (IQR).",
    )
