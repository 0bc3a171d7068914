"""Writes a run's report and the tables of its explanations."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from sepsis_warehouse.common.atomic_writes import write_directory_atomically
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import step, track
from sepsis_warehouse.explain.context import ExplanationContext, open_explanation_context
from sepsis_warehouse.explain.explainer import StayExplainer
from sepsis_warehouse.explain.model import (
    FULL_SIZES,
    QUICK_SIZES,
    ModelExplanation,
    compute_model_explanation,
)
from sepsis_warehouse.explain.stay import STAY_TABLES, StayExplanation
from sepsis_warehouse.rendering.page import render_page
from sepsis_warehouse.rendering.tables import Column, Table
from sepsis_warehouse.report.findings import format_truncation_warning
from sepsis_warehouse.report.names import get_compared_models
from sepsis_warehouse.report.sections.alerts import build_alerts_section
from sepsis_warehouse.report.sections.data import build_data_section
from sepsis_warehouse.report.sections.feature_importance import build_importance_section
from sepsis_warehouse.report.sections.partial_dependence import build_dependence_section
from sepsis_warehouse.report.sections.performance import build_performance_section
from sepsis_warehouse.report.sections.stays import build_stay_section
from sepsis_warehouse.report.sections.training import build_training_section
from sepsis_warehouse.runs import Run
from sepsis_warehouse.runs.migrations import has_current_metrics

MAX_STAY_COUNT = 100
_PAGE_FILE, _TABLE_DIRECTORY = "report.html", "explanations"
_TITLES = {"early": "Early warning of {}", "concurrent": "Recognising {} at its onset"}


def write_report(
    run: str | Path | Run, db: str | Path, *, stays: Iterable[object] = (), quick: bool = False
) -> Path:
    """Write RUN/report.html, and the explanations' tables as Parquet files in RUN/explanations.

    Parameters
    ----------
    run : str, Path or Run
        The run, or its directory.
    db : str or Path
        The warehouse that the run was evaluated on.
    stays : iterable of str or int, optional
        Up to 100 stay ids to explain. Without them, the outputs hold no patient data.
    quick : bool, default False
        Explain the model on a smaller sample.

    Returns
    -------
    Path
        The HTML file.
    """
    stay_ids = list(dict.fromkeys(map(str, [stays] if isinstance(stays, str) else stays)))
    if len(stay_ids) > MAX_STAY_COUNT:
        raise SepsisError(f"Expected at most {MAX_STAY_COUNT} stays in a report; got {len(stay_ids):,}.")
    with open_explanation_context(run, db) as context:
        for name in ("split", "predictions"):
            context.run.get_patient_table(name)
        _check_table_directory(context.run.path / _TABLE_DIRECTORY)
        context.check_evaluated_data()
        explain = StayExplainer(context).explain
        explanations = [explain(stay) for stay in track(stay_ids, "Explaining stays")] if stay_ids else []
        model = compute_model_explanation(context, QUICK_SIZES if quick else FULL_SIZES)
        with step("Drawing the report"):
            html = _render_report(context, model, explanations)
    tables = model.get_aggregate_tables()
    if stay_tables := [explanation.to_tables() for explanation in explanations]:
        tables |= {name: pd.concat(by_name[name] for by_name in stay_tables) for name in STAY_TABLES}
    _write_files(context.run.path, html, tables)
    return context.run.path / _PAGE_FILE


def _render_report(context: ExplanationContext, model: ModelExplanation, stays: list[StayExplanation]) -> str:
    run = context.run
    metrics = run.metrics if has_current_metrics(run.metrics) else run.metrics | context.recompute_metrics()
    is_early, is_external = run.options["task"] == "early", "trained_on" in run.manifest
    return render_page(
        Path(__file__).parent / "templates/report.html",
        title=_TITLES[run.options["task"]].format(run.outcome_name),
        is_synthetic=run.is_synthetic,
        run=run,
        metrics=metrics,
        truncation_warning=format_truncation_warning(run, metrics),
        is_early=is_early,
        is_external=is_external,
        has_whole_stays=context.dataset.has_events,
        has_test_patients=is_external or bool((run.split["part"] == "test").any()),
        has_stays=bool(stays),
        model_colours=get_compared_models(run.stack.named_estimators_),
        data=build_data_section(context),
        alerts=build_alerts_section(metrics, is_early),
        performance=build_performance_section(context, metrics, is_early),
        training=build_training_section(run, context.db),
        importance=build_importance_section(model, run.stack.leading_models),
        dependence=build_dependence_section(model),
        build_checklist_table=_build_checklist_table,
        # A generator, so that only one stay's charts are in memory at a time.
        stays=(build_stay_section(context, stay) for stay in stays),
    )


def _build_checklist_table(answers: list[tuple[str, str]]) -> Table:
    """templates/sections/checklist.html collects the TRIPOD+AI items and their `answers`."""
    frame = pd.DataFrame(answers, columns=["item", "answer"], dtype=object)
    return Table(frame, [Column("item", "Item"), Column("answer", "In this run")], "TRIPOD+AI")


def _check_table_directory(path: Path) -> None:
    if path.is_symlink() or (path.exists() and not path.is_dir()):
        raise SepsisError(f"{path} is a link or a file; expected a directory for the report's tables.")


def _write_files(directory: Path, html: str, tables: Mapping[str, pd.DataFrame]) -> None:
    """Each file is renamed into `directory`, which replaces a link and never writes through it."""
    with write_directory_atomically(directory) as temporary:
        (temporary / _PAGE_FILE).write_text(html, encoding="utf-8", errors="replace")
        (temporary / _TABLE_DIRECTORY).mkdir()
        for name, table in tables.items():
            (temporary / _TABLE_DIRECTORY / f"{name}.parquet").write_bytes(table.to_parquet(index=False))
        _check_table_directory(directory / _TABLE_DIRECTORY)
        # An earlier report's patient data must not outlive it.
        for name in set(STAY_TABLES).difference(tables):
            (directory / _TABLE_DIRECTORY / f"{name}.parquet").unlink(missing_ok=True)
