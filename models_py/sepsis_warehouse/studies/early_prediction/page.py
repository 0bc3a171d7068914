"""Renders the study as one HTML page."""

from pathlib import Path

import pandas as pd

from sepsis_warehouse.rendering.beeswarm import plot_beeswarm
from sepsis_warehouse.rendering.charts import PERCENT_FORMATTER, Chart
from sepsis_warehouse.rendering.curves import plot_roc_curves
from sepsis_warehouse.rendering.formats import (
    format_count,
    format_decimal,
    format_list,
    format_number,
    format_percent,
    format_signed,
)
from sepsis_warehouse.rendering.names import get_data_name
from sepsis_warehouse.rendering.page import render_page
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.studies.early_prediction.classifiers import CLASSIFIERS, STACKS
from sepsis_warehouse.studies.early_prediction.importance import XGBoostExplanation
from sepsis_warehouse.studies.early_prediction.protocol import (
    LOOK_BACK_TABLES,
    MAIN_WINDOW,
    PAPER_BEST_MODEL,
    SCORES,
)
from sepsis_warehouse.studies.early_prediction.results import EarlyPredictionStudy
from sepsis_warehouse.studies.early_prediction.selection import SELECTORS
from sepsis_warehouse.studies.early_prediction.tables import to_column_name
from sepsis_warehouse.studies.published import create_paper_columns

_HEADINGS = {
    "auroc": "AUROC",
    "accuracy": "Accuracy",
    "recall": "Recall",
    "precision": "Precision",
    "f1": "F1",
}
_CHARACTERISTICS = {
    "rows": "Rows",
    "with_diabetes": "With diabetes",
    "with_cancer": "With cancer",
    "died": "Hospital deaths",
    "mean_elixhauser_index": "Elixhauser index, mean",
    "mean_age_years": "Age (years), mean",
    "mean_weight_kg": "Weight (kg), mean",
    "mean_stay_days": "ICU length of stay (days), mean",
}


def render_study(
    study: EarlyPredictionStudy,
    labels: pd.Series,
    validated: pd.DataFrame,
    compared: pd.DataFrame,
    explanation: XGBoostExplanation,
) -> str:
    """`validated` holds out-of-fold probabilities, and `compared` the test rows' scores."""
    tables = study.tables

    def plot_roc(scores: pd.DataFrame) -> Chart:
        curves = {str(name): score for name, score in scores.items()}
        return plot_roc_curves(labels.loc[scores.index], curves, dashed=SCORES.values())

    best = study.best_model
    leading = list(dict.fromkeys([best, PAPER_BEST_MODEL]))
    return render_page(
        Path(__file__).with_name("report.html"),
        title="Early prediction of sepsis",
        is_synthetic=study.manifest["data"]["is_synthetic"],
        data=get_data_name(study.manifest["data"]),
        has_whole_stays=study.manifest["data"]["has_whole_stays"],
        options=study.manifest["options"],
        notes=study.notes,
        window=MAIN_WINDOW,
        stacks=_build_stack_table(),
        best=best,
        best_base_models=STACKS.get(best, []),
        counts=tables["samples"].iloc[0],
        paper_auroc=study.grid.query("model == @PAPER_BEST_MODEL")["paper_auroc"].iloc[0],
        compared=tables["comparison"].set_index("model"),
        samples=_build_sample_table(tables["samples"].iloc[0]),
        population=_build_population_table(tables["table_1"]),
        selection={
            name: _build_result_table(
                part, ["auroc", "accuracy", "recall", "precision"], best, f"table 6 {name}"
            )
            for name, part in tables["table_6"].groupby("selector", sort=False)
        },
        confusion=_build_confusion_table(tables["confusion_matrices"], best),
        roc_models=plot_roc(validated[sorted(CLASSIFIERS, key=lambda name: name != best)]),
        roc_stacks=plot_roc(validated[sorted(STACKS, key=lambda name: name != best)]),
        roc_comparison=plot_roc(compared[[*leading, *SCORES.values()]]),
        grid={
            (number, hours): {
                horizon: _build_result_table(
                    part, ["auroc", "accuracy", "recall"], best, f"table {number} {horizon} h"
                )
                for horizon, part in tables[f"table_{number}"].groupby("horizon_hours")
            }
            for hours, number in LOOK_BACK_TABLES.items()
        },
        grid_charts={model: _plot_grid(study.grid[study.grid["model"] == model]) for model in leading},
        comparison=_build_comparison_table(tables["comparison"], best),
        importances=_plot_importances(tables["importances"].head(12)),
        beeswarm=plot_beeswarm(explanation.shap, explanation.values),
        features=_build_feature_table(tables["table_a1"]),
    )


def _build_model_table(results: pd.DataFrame, columns: list[Column], best: str, name: str) -> Table:
    """Highlight our best model, and label it and the paper's best."""

    def format_model_name(model: str) -> str:
        titles = ["best here"] * (model == best) + ["the paper's best"] * (model == PAPER_BEST_MODEL)
        return f"{model} ({format_list(titles)})" if titles else model

    return Table(
        results.assign(titled=results["model"].map(format_model_name)),
        [Column("titled", "Model"), *columns],
        name,
        highlight=lambda row: row["model"] == best,
    )


def _get_ci_columns(key: str) -> tuple[str, str]:
    return f"{key}_low", f"{key}_high"


def _build_result_table(results: pd.DataFrame, metrics: list[str], best: str, name: str) -> Table:
    pairs = (
        create_paper_columns(metric, _HEADINGS[metric], interval=_get_ci_columns(metric))
        for metric in metrics
    )
    return _build_model_table(results, [column for pair in pairs for column in pair], best, name)


def _build_comparison_table(comparison: pd.DataFrame, best: str) -> Table:
    columns = [
        Column(metric, _HEADINGS[metric], format_decimal, _get_ci_columns(metric))
        for metric in ("auroc", "accuracy", "recall", "f1")
    ]
    difference = Column(
        "xgboost_lead", "AUROC difference, XGBoost minus this", format_signed, _get_ci_columns("xgboost_lead")
    )
    return _build_model_table(comparison, [*columns, difference], best, "models and scores")


def _build_confusion_table(matrices: pd.DataFrame, best: str) -> Table:
    headings = {
        "true_positives": "True positives",
        "false_negatives": "False negatives",
        "false_positives": "False positives",
        "true_negatives": "True negatives",
    }
    columns = [Column(name, heading, format_count) for name, heading in headings.items()]
    return _build_model_table(matrices, columns, best, "confusion matrices")


def _build_stack_table() -> Table:
    stacks = pd.DataFrame(
        {"stack": list(STACKS), "members": [", ".join(base_models) for base_models in STACKS.values()]}
    )
    return Table(stacks, [Column("stack", "Stack"), Column("members", "Base models")], "stacks")


def _build_sample_table(counts: pd.Series) -> Table:
    steps = {
        "matched": "Matched at the same ICU hour",
        "usable": "With enough data",
        "sampled": "In the study",
        "test": "Of those, held out for testing",
    }
    rows = [(step, counts[f"{stage}_cases"], counts[f"{stage}_controls"]) for stage, step in steps.items()]
    columns = [Column(name, name.capitalize(), format_count) for name in ("cases", "controls")]
    return Table(
        pd.DataFrame(rows, columns=["step", "cases", "controls"]), [Column("step", "Step"), *columns], "rows"
    )


def _build_population_table(population: pd.DataFrame) -> Table:
    columns = [
        *create_paper_columns("cases", "Cases", format_number),
        *create_paper_columns("controls", "Controls", format_number),
    ]
    named = population.assign(characteristic=population["characteristic"].map(_CHARACTERISTICS))
    return Table(named, [Column("characteristic", "Characteristic"), *columns], "table 1")


def _build_feature_table(selection: pd.DataFrame) -> Table:
    columns = [Column("label", "Feature"), Column("missing_share", "Missing", format_percent)]
    for selector in SELECTORS:
        name = to_column_name(selector)
        columns += [
            Column(name, f"{selector}: score", lambda score: format_decimal(score, 4)),
            *create_paper_columns(f"selected_by_{name}", f"{selector}: selected", _format_yes_no),
        ]
    return Table(selection, columns, "table A1")


def _format_yes_no(is_selected: bool) -> str:
    return "yes" if is_selected else "no"


def _plot_grid(results: pd.DataFrame) -> Chart:
    with Chart("AUROC by look-back and horizon", 420, 380) as chart:
        for position, (hours, part) in enumerate(results.groupby("look_back_hours", sort=False)):
            horizon, colour = part["horizon_hours"] + 0.06 * (position - 1), f"C{position}"
            chart.axes.plot(horizon, part["auroc"], "o-", color=colour, label=f"{hours} h, ours")
            chart.axes.vlines(horizon, part["auroc_low"], part["auroc_high"], colour, linewidth=0.8)
            if part["paper_auroc"].notna().any():
                chart.axes.plot(horizon, part["paper_auroc"], ":", color=colour, label=f"{hours} h, paper")
        chart.axes.set(
            xlabel="Hours before onset",
            ylabel="AUROC",
            ylim=(min(0.5, results["auroc_low"].min()), 1),
            xticks=results["horizon_hours"].unique(),
        )
        chart.figure.legend(loc="outside upper center", ncols=3, columnspacing=1, title="Look-back")
    return chart


def _plot_importances(importances: pd.DataFrame) -> Chart:
    with Chart("XGBoost's most important features", width=420, height=90 + 36 * len(importances)) as chart:
        chart.axes.barh(range(len(importances)), importances["gain_share"], height=0.35)
        for index, label in enumerate(importances["label"]):
            chart.axes.text(0, index - 0.22, f" {label}", va="bottom")
        chart.axes.set(
            yticks=[], ylim=(len(importances) - 0.5, -0.8), xlabel="Fraction of mean gain per split"
        )
        chart.axes.xaxis.set_major_formatter(PERCENT_FORMATTER)
    return chart
