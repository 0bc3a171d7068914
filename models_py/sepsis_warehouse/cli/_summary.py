"""Prints the metrics of a run, or of a comparison."""

import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.table import Table

    from sepsis_warehouse.runs import Run
    from sepsis_warehouse.validation.comparison import Comparison


def _print_all(parts: Iterable[Any], style: str | None = None) -> None:
    """Print tables and lines of text, skipping empty ones."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    for part in filter(None, parts):
        console.print(part, soft_wrap=isinstance(part, str), style=style)


def print_summary(run: Run) -> None:
    from sepsis_warehouse.predict import format_missing_note
    from sepsis_warehouse.report.findings import format_truncation_warning

    metrics, counts = run.metrics, run.metrics["counts"]
    heading = f"{run.options['task'].capitalize()} task on {run.options['source']}, "
    heading += f"{metrics['evaluated_on']}: {counts['stays']:,} stays"
    if run.has_outcomes:
        heading += f", {counts['positive_stays']:,} with {run.outcome_name}"
    _print_all([f"\n{'SYNTHETIC DATA. ' * run.is_synthetic}{heading}."])
    cautions = (metrics.get("caution"), run.definition_note, metrics.get("label_difference"))
    _print_all((f"Caution: {caution}" for caution in cautions if caution), "bold")
    if run.has_outcomes:
        _print_all([_create_alert_table(metrics), _create_model_table(metrics)])
    excluded_count, skip_reason = metrics.get("training_patients_left_out"), metrics.get("not_recalibrated")
    _print_all(
        [
            "adapted" in metrics and _create_recalibration_table(metrics),
            skip_reason and f"Only the threshold was set, and the risks were not recalibrated. {skip_reason}",
            "utility" in metrics and "Sensitivity and specificity are per hour, not per patient.",
            format_truncation_warning(run, metrics) if run.has_outcomes else run.truncation_warning,
            "challenge" in metrics and _format_challenge_note(metrics["challenge"]),
            format_missing_note(metrics.get("missing_variables")),
            excluded_count and f"Excluded {excluded_count:,} patients that the run was fitted to.",
            _format_trust_note(run),
            f"Run directory: {run.path}",
        ]
    )


def print_patient_files(run: Run) -> None:
    from sepsis_warehouse.rendering.formats import format_list

    print(f"Patient data, not to be shared: {format_list(run.list_patient_files())} in that directory.")
    print(f"For a copy without it: sepsis export model {shlex.quote(str(run.path))} --out DIR")


def print_comparison(comparison: Comparison) -> None:
    from sepsis_warehouse.rendering.formats import format_decimal, format_p_value, format_signed
    from sepsis_warehouse.report.findings import COMPARED_METRICS

    values = comparison.figures.pivot(index="run", columns="metric", values="value")
    values = values.loc[list(comparison.runs)].filter(COMPARED_METRICS)
    scores = _create_table([COMPARED_METRICS[metric] for metric in values])
    for name, row in values.iterrows():
        scores.add_row(str(name), *map(format_decimal, row))
    _print_all([comparison.is_synthetic and "SYNTHETIC DATA.", scores])
    for (name, against), tests in comparison.differences.groupby(["run", "against"], sort=False):
        paired = _create_table(["Difference", "95% CI lower", "95% CI upper", "p-value"])
        for metric, test in tests.set_index("metric").filter(COMPARED_METRICS, axis=0).iterrows():
            cells = map(format_signed, test[["difference", "low", "high"]])
            paired.add_row(COMPARED_METRICS[str(metric)], *cells, format_p_value(test["p_value"]))
        _print_all([f"{name} minus {against}, paired patient-level bootstrap:", paired])
    _print_all(comparison.notes, "bold")


def _create_table(headings: list[str]) -> Table:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    table.add_column(overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold", max_width=12)
    return table


def _create_alert_table(metrics: dict[str, Any]) -> Table:
    from sepsis_warehouse.rendering.formats import format_percent
    from sepsis_warehouse.report.findings import compare_alerts

    comparison = compare_alerts(metrics)
    table = _create_table(list(comparison.columns))
    for label, rates in comparison.iterrows():
        table.add_row(str(label), *(format_percent(rate, 0) for rate in rates))
    return table


def _create_model_table(metrics: dict[str, Any]) -> Table:
    from sepsis_warehouse.report.findings import COMPARED_METRICS

    shown = [name for name in COMPARED_METRICS if name in metrics]
    table = _create_table([COMPARED_METRICS[name] for name in shown])
    leave_one_out = [*metrics.get("across_sources", []), *metrics["across_hospitals"]]
    groups = [
        {"stack": metrics["models"]["stack"], **metrics["models"]},
        metrics["baselines"],
        {f"stack in {row['group']}": row for row in metrics["subgroups"] if row["factor"] == "source"},
        {f"{row['trained_on']} to {row['tested_on']}": row for row in leave_one_out},
    ]
    for results in groups:
        for label, scores in results.items():
            cells = ("" if scores[name] is None else f"{scores[name]:.3f}" for name in shown)
            table.add_row(label, *cells, style="bold" if label == "stack" else None)
        table.add_section()
    return table


def _create_recalibration_table(metrics: dict[str, Any]) -> Table:
    from sepsis_warehouse.report.findings import summarize_recalibration

    table = _create_table(["Original", "New threshold" if metrics["not_recalibrated"] else "Recalibrated"])
    for row in summarize_recalibration(metrics).to_numpy():
        table.add_row(*row)
    return table


def _format_trust_note(run: Run) -> str | None:
    from sepsis_warehouse.runs.model_files import list_untrusted_types

    if not (untrusted := list_untrusted_types(run.path, run.options["recipe"])):
        return None
    return f"The model holds classes of your own. To load it, add: --trust {shlex.quote(','.join(untrusted))}"


def _format_challenge_note(scores: dict[str, Any]) -> str:
    from sepsis_warehouse.rendering.formats import format_decimal

    return (
        f"With `predict --challenge`: AUROC {format_decimal(scores['auroc'])}, "
        f"utility {format_decimal(scores['utility'])}. {scores['note']}"
    )
