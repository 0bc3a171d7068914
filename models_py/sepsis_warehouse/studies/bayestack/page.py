"""Renders the study as one HTML page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from sepsis_warehouse.rendering.charts import (
    GRID_COLOUR,
    INCREASE_COLOUR,
    MUTED_COLOUR,
    PALETTE,
    TEXT_COLOUR,
    Chart,
)
from sepsis_warehouse.rendering.formats import (
    UNDEFINED,
    capitalize_first,
    format_count,
    format_decimal,
    format_number,
    format_percent,
    format_signed,
    format_text,
)
from sepsis_warehouse.rendering.names import append_unit, get_model_name
from sepsis_warehouse.rendering.page import render_page
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.studies.bayestack.results import BayeStackStudy, format_finding
from sepsis_warehouse.studies.published import create_paper_columns

_LABELS = {
    "auroc": "AUROC",
    "f_measure": "F-measure",
    "icu_hours": "Time since ICU admission",
    "wbc": "White blood cell count",
    "spo2": "SpO2",
    "xgboost": "XGBoost",
    "forest": "Random forest",
    "logistic": "Logistic regression",
    "neighbours": "Nearest neighbours",
    "naive_bayes": "Naive Bayes",
    "sd_range": "Standard deviation of the ranges",
    "rho": "Spearman's ρ of the ranges",
    "training_minutes": "Minutes to train",
    "ms_to_predict_one_row": "Milliseconds to predict one row alone",
    "ms_per_row_in_bulk": "Milliseconds for each row, in bulk",
    "peak_megabytes": "Peak memory in training, MB",
    "model_megabytes": "Size of the fitted model, MB",
}


def render_study(study: BayeStackStudy) -> str:
    protocols = study.tables["protocols"]
    return render_page(
        Path(__file__).with_name("report.html"),
        title="BayeStack, replicated",
        is_synthetic=study.manifest["is_synthetic"],
        manifest=study.manifest,
        finding=format_finding(protocols),
        stacks=protocols.query("model == 'stack'").set_index("rows").to_dict("index"),
        protocol_chart=_plot_protocols(protocols),
        tables={name: build_table(study.tables[name]) for name, build_table in _TABLE_BUILDERS.items()},
    )


def _plot_protocols(protocols: pd.DataFrame) -> Chart:
    """Plot the AUROC of the stack under each choice of rows, and of every protocol with leakage."""
    shown = protocols[(protocols["model"] == "stack") | (protocols["leaks"] == "yes")]
    shown = shown.sort_values(["leaks", "auroc"], ignore_index=True)
    with Chart("AUROC under each protocol", 440, 100 + 40 * len(shown)) as chart:
        axes = chart.axes
        for leaks, name, colour in (
            ("no", "Stack, no leakage", PALETTE[0]),
            ("yes", "XGBoost, leakage", INCREASE_COLOUR),
        ):
            part = shown[shown["leaks"] == leaks]
            axes.hlines(part.index, part["low"], part["high"], colour)
            axes.plot(part["auroc"], part.index, "o", color=colour, markersize=6, label=name, clip_on=False)
        axes.axvline(0.99, color=MUTED_COLOUR, linewidth=1, linestyle=":", label="The paper", zorder=1)
        label_style = {
            "transform": axes.get_yaxis_transform(),
            "va": "bottom",
            "in_layout": False,
            "color": TEXT_COLOUR,
        }
        for index, row in enumerate(shown.to_dict("records")):
            axes.axhline(index, color=GRID_COLOUR, linewidth=0.8, zorder=0)
            axes.text(0, index - 0.12, f"{capitalize_first(row['rows'])}, {row['treatment']}", **label_style)
        axes.set(
            yticks=[], ylim=(len(shown) - 0.6, -0.8), xlim=(min(0.5, shown["low"].min()), 1), xlabel="AUROC"
        )
        axes.grid(False)
        axes.spines["left"].set_visible(False)
        chart.figure.legend(loc="outside upper left", ncols=3, columnspacing=0.8, handletextpad=0.3)
    return chart


def _get_label(name: str) -> str:
    return _LABELS.get(name) or capitalize_first(name.replace("_", " "))


def _format_published(value: Any) -> str:
    return UNDEFINED if pd.isna(value) else f"{value:.2f}" if value == round(value, 2) else f"{value:g}"


def _label_columns(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    return frame.assign(**{name: frame[name].map(_get_label) for name in columns})


_create_paired_columns = partial(create_paper_columns, paper_format=_format_published)
_VARIABLE = Column("label", "Variable")
_PAPER = Column("paper", "Paper", _format_published, is_quoted=True)


def _build_protocol_table(frame: pd.DataFrame) -> Table:
    columns = [Column(name, name.capitalize()) for name in ("rows", "treatment", "model", "leaks")]
    return Table(
        _label_columns(frame, "rows", "treatment", "model"),
        [*columns, Column("auroc", "AUROC", format_decimal, ("low", "high"))],
        "protocols",
        caption="The shaded row is the protocol closest to the paper's text. Rows with leakage are invalid.",
        highlight=lambda row: (row["rows"], row["model"]) == ("Every hour", "Stack"),
    )


def _build_missing_rate_table(frame: pd.DataFrame) -> Table:
    columns = [
        Column("filling", "Filling"),
        Column("in_48_hour_spans", "In the 48 h before matched rows, ours", format_percent),
        Column("in_whole_stays", "In whole stays, ours", format_percent),
        Column("paper", "Paper", format_percent, is_quoted=True),
    ]
    return Table(_label_columns(frame, "filling"), columns, "missing values")


def _build_pair_table(frame: pd.DataFrame) -> Table:
    pairs = [" + ".join(map(_get_label, pair.split(" + "))) for pair in frame["classifiers"]]
    columns = [Column("pair", "Pair"), Column("auroc", "AUROC, ours", format_decimal)]
    return Table(
        frame.assign(pair=pairs), [*columns, *_create_paired_columns("accuracy", "Accuracy")], "table 3"
    )


def _build_hyperparameter_table(frame: pd.DataFrame) -> Table:
    columns = [Column(name, name.capitalize()) for name in ("model", "parameter", "range", "ours")]
    return Table(
        _label_columns(frame, "model"), [*columns, Column("paper", "Paper", is_quoted=True)], "table 4"
    )


def _build_performance_table(frame: pd.DataFrame, name: str) -> Table:
    wide, columns = frame[["metric"]].drop_duplicates(), [Column("metric", "Metric")]
    for model, model_rows in reversed(list(frame.groupby("model", sort=False))):
        renamed = {"ours": model, "paper": f"paper_{model}", "low": f"{model}_low", "high": f"{model}_high"}
        wide = wide.join(model_rows.set_index("metric")[list(renamed)].rename(columns=renamed), on="metric")
        columns += _create_paired_columns(
            str(model), get_model_name(str(model)), interval=(f"{model}_low", f"{model}_high")
        )
    ordered = wide.sort_values("metric", key=lambda metric: metric != "auroc", kind="stable")
    return Table(_label_columns(ordered, "metric"), columns, name)


def _build_ablation_table(frame: pd.DataFrame, name: str) -> Table:
    ablated = frame.columns[0]
    metrics = [metric for metric in frame if f"paper_{metric}" in frame]
    return Table(
        _label_columns(frame, ablated),
        [
            Column(ablated, _get_label(ablated)),
            *(
                column
                for metric in metrics
                for column in _create_paired_columns(str(metric), _get_label(str(metric)))
            ),
            Column("auroc_change", "Change in AUROC, ours", format_signed, ("low", "high")),
        ],
        name,
        highlight=lambda row: pd.isna(row["auroc_change"]),
    )


def _build_importance_table(frame: pd.DataFrame) -> Table:
    window_columns = [
        Column(name, f"{name.removeprefix('share_').removesuffix('h')} h", format_percent)
        for name in frame.filter(like="share_")
    ]
    leading = [
        Column("ours", "Matters most over, ours"),
        Column("paper", "Matters most over, paper", is_quoted=True),
    ]
    return Table(
        frame[(frame.index < 10) | frame["paper"].notna()],
        [_VARIABLE, *window_columns, *leading],
        "importance by window",
        caption="The ten leading measurements, and those that the paper names. The CSV file has all.",
    )


def _build_profile_table(frame: pd.DataFrame) -> Table:
    columns = [_VARIABLE]
    for model in ("forest", "xgboost"):
        extremes = (f"{model}_minimum", f"{model}_maximum")
        columns += _create_paired_columns(
            f"{model}_range", f"{get_model_name(model)}'s range", interval=extremes
        )
    return Table(
        frame,
        [*columns, *_create_paired_columns("agreement", "Agreement", partial(format_decimal, places=2))],
        "table 8",
        caption="In brackets are the curve's lowest and highest probability. A dash means that a model "
        "ignores the variable, or that too few patients have it.",
    )


def _build_threshold_table(frame: pd.DataFrame) -> Table:
    ours = [
        f"none found: {row['reason']}"
        if pd.isna(row["threshold"])
        else "{} {} ({} to {})".format(
            row["direction"], *(format_number(row[key]) for key in ("threshold", "low", "high"))
        )
        for row in frame.to_dict("records")
    ]
    named = frame.assign(
        label=list(map(append_unit, frame["label"], frame["unit"].fillna(""), strict=True)),
        rule=ours,
        priority=frame["priority"].where(frame["threshold"].notna()),
    )
    columns = [
        *create_paper_columns("rule", "Risk is raised", format_text),
        *create_paper_columns("priority", "Priority", format_text),
    ]
    return Table(named, [_VARIABLE, *columns], "table 9")


def _build_agreement_table(frame: pd.DataFrame) -> Table:
    columns = [Column("measure", "Measure"), Column("model", "Model"), Column("ours", "Ours", format_decimal)]
    return Table(_label_columns(frame, "measure", "model"), [*columns, _PAPER], "table 11")


def _build_contribution_table(frame: pd.DataFrame) -> Table:
    columns = [
        column
        for model in ("forest", "xgboost")
        for column in create_paper_columns(model, get_model_name(model))
    ]
    ranks = [
        Column(f"{model}_rank", f"{get_model_name(model)}'s rank, ours", format_count)
        for model in ("forest", "xgboost")
    ]
    return Table(frame, [_VARIABLE, *columns, *ranks], "table 12")


def _build_scaling_table(frame: pd.DataFrame) -> Table:
    columns = [
        Column("patients", "Patients", format_count),
        Column("rows", "Rows, ours", format_count),
        Column("cpu_minutes", "CPU minutes, ours", partial(format_decimal, places=2)),
        Column("paper_minutes", "Minutes, paper", _format_published, is_quoted=True),
    ]
    return Table(frame, columns, "table 13", caption="The paper's last two figures are projections.")


def _build_cost_table(frame: pd.DataFrame) -> Table:
    columns = [Column("measure", "Measure"), Column("ours", "Ours", format_number), _PAPER]
    return Table(_label_columns(frame, "measure"), columns, "time and memory")


def _build_method_table(frame: pd.DataFrame) -> Table:
    text_columns = [Column(name, _get_label(name)) for name in ("method", "figures_from", "task")]
    metric_columns = [
        Column(name, _get_label(name), partial(format_decimal, places=2))
        for name in ("auroc", "accuracy", "f_measure")
    ]
    return Table(frame, [*text_columns, *metric_columns], "table 14")


_TABLE_BUILDERS: dict[str, Callable[[pd.DataFrame], Table]] = {
    "protocols": _build_protocol_table,
    "missing_shares": _build_missing_rate_table,
    "table_3_classifier_pairs": _build_pair_table,
    "table_4_settings": _build_hyperparameter_table,
    "table_5_every_hour": partial(_build_performance_table, name="table 5 every hour"),
    "table_5_performance": partial(_build_performance_table, name="table 5 matched controls"),
    "table_6_windows": partial(_build_ablation_table, name="table 6"),
    "table_7_balancing": partial(_build_ablation_table, name="table 7"),
    "table_10_variables": partial(_build_ablation_table, name="table 10"),
    "importance_by_window": _build_importance_table,
    "table_8_profiles": _build_profile_table,
    "table_9_thresholds": _build_threshold_table,
    "table_11_agreement": _build_agreement_table,
    "table_12_contributions": _build_contribution_table,
    "table_13_scaling": _build_scaling_table,
    "time_and_memory": _build_cost_table,
    "table_14_methods": _build_method_table,
}
