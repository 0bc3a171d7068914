"""The study population: attrition, the data split and missingness."""

from typing import Any

import pandas as pd

from sepsis_warehouse.explain.context import ExplanationContext
from sepsis_warehouse.rendering.formats import format_count, format_percent
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.report.sections.missingness import build_missingness_table, compute_missingness


def build_data_section(context: ExplanationContext) -> dict[str, Any]:
    labels = {variable.name: variable.label for variable in context.variables}
    missing = context.run.metrics.get("missing_variables", [])
    return {
        "attrition": _build_attrition_table(context),
        "split": _build_split_table(context),
        "missingness": build_missingness_table(compute_missingness(context)),
        "variable_count": len(labels),
        "missing_variables": [labels[name] for name in missing if name in labels],
    }


def _build_attrition_table(context: ExplanationContext) -> Table:
    dataset, run = context.dataset, context.run
    if dataset.is_pooled:
        steps = [("Stays in the cohorts of all sources", len(dataset.stays))]
    elif dataset.has_events:
        cohort = dataset.read_table("attrition").query("is_applied").sort_values("step")
        steps = list(zip(cohort["criterion"], cohort["stays_remaining"], strict=True))
    else:
        steps = [("Stays in the files", len(dataset.read_table("stays")))]
    if run.options["task"] != "early":
        criterion = "A case or a matched control"
    elif dataset.has_events:
        criterion = f"No {run.outcome_name} on admission, and with hours to score"
    else:
        criterion = "With hours to score"
    steps.append((criterion, run.manifest["data"]["stays"]))
    if run.metrics.get("training_patients_left_out"):
        steps.append(("Not used in training", run.metrics["counts"]["stays"]))
    frame = pd.DataFrame(steps, columns=["description", "stays"])
    columns = [Column("excluded", "Excluded", format_count), Column("stays", "Stays", format_count)]
    frame["excluded"] = -frame["stays"].diff()
    return Table(frame, [Column("description", "Criterion"), *columns], "attrition")


def _build_split_table(context: ExplanationContext) -> Table:
    stays = context.run.split[["stay_id", "part"]].merge(context.dataset.stays, on="stay_id")
    stays = stays.astype({"is_sepsis": float, "is_male": float, "age_years": float})
    frame = stays.groupby(stays["part"].str.capitalize()).agg(
        patient_count=("patient_id", "nunique"),
        stay_count=("stay_id", "size"),
        case_count=("is_sepsis", "sum"),
        case_fraction=("is_sepsis", "mean"),
        median_age=("age_years", "median"),
        male_fraction=("is_male", "mean"),
    )
    columns = [
        Column("part", "Split"),
        Column("patient_count", "Patients", format_count),
        Column("stay_count", "Stays", format_count),
        Column("case_count", f"With {context.run.outcome_name}", format_count),
        Column("case_fraction", "Proportion", format_percent),
        Column("median_age", "Median age", format_count),
        Column("male_fraction", "Male", format_percent),
    ]
    frame = frame.reset_index().sort_values("part", key=lambda part: part == "Test", kind="stable")
    return Table(frame, columns, "patients")
