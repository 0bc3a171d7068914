import html
import re
import shutil

import duckdb
import pandas as pd
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.explain import explain_stay, select_example_stays
from sepsis_warehouse.explain.context import open_explanation_context
from sepsis_warehouse.report import write_report
from sepsis_warehouse.report.findings import compare_alerts
from sepsis_warehouse.report.sections.missingness import compute_missingness
from sepsis_warehouse.report.terminal import print_stay
from sepsis_warehouse.runs import load_run
from sepsis_warehouse.train import train
from sepsis_warehouse.validation.external_validation import validate
from sepsis_warehouse.warehouse import connect
from tests.support.browser import find_unprinted_rows, inspect_page
from tests.support.warehouse_editing import materialize_views

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)><script>$x$ {{ 7 }} [red]"


def extract_text(page):
    """The page's text, which must show no undefined value or column code."""
    body = re.sub(r"<(style|pre)\b.*?</\1>", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", body.replace("><", "> <"))).split())
    assert not re.findall(r"\b(?:nan|NaN|inf|None(?! found))\b|heart_rate|_last\b|_\d+h\b", text)
    return text


@pytest.fixture(scope="module")
def markup_report(synthetic_run, synthetic_warehouse, tmp_path_factory):
    """A report whose run directory, warehouse and stay all have markup for a name."""
    directory = tmp_path_factory.mktemp("report")
    run = shutil.copytree(synthetic_run.path, directory / MARKUP)
    db = shutil.copy(synthetic_warehouse, directory / "<i>db.duckdb")
    stay = select_example_stays(synthetic_run)[0]
    with connect(db, read_only=False) as connection:
        materialize_views(connection, "physionet.features_hourly")
        for table in ("observations_hourly", "features_hourly"):
            copy = f"select * replace (? as stay_id) from physionet.{table} where stay_id = ?"
            connection.execute(f"insert into physionet.{table} {copy}", [MARKUP, stay])
    validate(shutil.move(run, directory / "trained"), run, db)
    return write_report(run, db, stays=[stay, MARKUP], quick=True), db


def test_report_is_offline_and_escapes_markup(markup_report):
    state = inspect_page(markup_report[0])

    assert state.errors == [] and state.outside_requests == []
    assert f"Run “{MARKUP}”" in state.text and f"Stay {MARKUP}" in state.text and "<i>db.duckdb" in state.text
    assert not state.tags & {"img", "script", "i"}
    assert state.overflow <= 0


def test_report_summary_has_run_metrics(markup_report, synthetic_run):
    text, alerts = extract_text(markup_report[0]), synthetic_run.metrics["alerts"]

    summary = text.split("Summary", 2)[2].partition("Study population")[0]
    assert f"{alerts['share_of_hours_alerted']:.0%} of hours" in summary
    assert f"{alerts['cases_alerted_before_onset']} of {alerts['cases_with_known_onset']} cases" in summary
    assert f"{synthetic_run.metrics['same_hour_auroc']:.2f} same-hour AUROC" in summary
    assert "Alert all" in summary and "holds only for the PhysioNet 2019" in text
    assert "Synthetic data" in text and "not treatment advice" in text
    assert "Changes at the start of that alert" in text


def test_report_prints_all_table_columns(markup_report):
    assert find_unprinted_rows(markup_report[0], "A4") == []


def test_report_checklist_describes_run(synthetic_run, markup_report):
    checklist = (
        extract_text(markup_report[0]).partition("For a reviewer")[2].partition("Model development")[0]
    )

    assert f"AUROC {synthetic_run.metrics['auroc']:.3f} (" in checklist
    assert "imputed with the training median" in checklist and "The model was not updated" in checklist


def test_compute_missingness_equals_pandas(synthetic_run, synthetic_warehouse):
    with open_explanation_context(synthetic_run, synthetic_warehouse) as context:
        fractions = compute_missingness(context).loc["lactate"]
        hours = context.task_rows.merge(context.dataset.read_table("observations_hourly"))

    stays = hours.groupby("stay_id").agg(values=("lactate", "count"), is_case=("label", "max"))
    is_never_measured, part = stays["values"] == 0, synthetic_run.split.set_index("stay_id")["part"]
    assert 0 < fractions["stays"] == pytest.approx(is_never_measured.mean())
    assert fractions["hours"] == pytest.approx(hours["lactate"].isna().mean())
    assert fractions["cases"] == pytest.approx(is_never_measured[stays["is_case"] == 1].mean())
    assert fractions["test"] == pytest.approx(is_never_measured[part == "test"].mean())


def test_compare_alerts_adds_clinical_score_when_time_baseline_leads(synthetic_run):
    baselines = sorted(synthetic_run.metrics["same_share"], key=lambda row: row["baseline"] != "icu_hours")

    _, best, score, _ = compare_alerts(synthetic_run.metrics | {"same_share": baselines}).columns

    assert (
        "Time since ICU admission" in best
        and score.startswith("Best clinical score")
        and "Time since" not in score
    )


def test_report_tables_are_queryable(markup_report):
    with duckdb.connect() as connection:
        for file in (markup_report[0].parent / "explanations").iterdir():
            with file.open("rb") as content:
                connection.register(file.stem, pd.read_parquet(content))
        errors = connection.sql(
            "select abs(baseline + sum(contribution) - probability) from stay_risks "
            "join stay_contributions using (stay_id, model) group by stay_id, model, baseline, probability"
        ).fetchall()
        heart_rates = connection.sql(
            "select min(value), max(value) from partial_dependence where label = 'Heart rate'"
        ).fetchall()[0]

    assert len(errors) >= 6 and max(errors)[0] < 1e-6
    assert 30 < heart_rates[0] < 80 < heart_rates[1] < 200


def test_print_stay_escapes_markup(markup_report, capsys):
    print_stay(explain_stay(markup_report[0].parent, markup_report[1], MARKUP))

    printed = " ".join(capsys.readouterr().out.split())
    assert MARKUP in printed and "This patient" in printed and " h old" in printed


def test_write_report_removes_stay_tables_and_replaces_links(
    markup_report, synthetic_run, synthetic_warehouse, tmp_path
):
    directory = shutil.copytree(synthetic_run.path, tmp_path / "run")
    run, outside = load_run(directory), tmp_path / "outside"
    tables = shutil.copytree(markup_report[0].parent / "explanations", directory / "explanations")
    outside.write_text("user data")
    (tables / "notes.txt").write_text("user data")
    (tables / "thresholds.parquet").unlink()
    for link in (directory / "report.html", tables / "thresholds.parquet"):
        link.symlink_to(outside)

    page = write_report(run, synthetic_warehouse, quick=True)

    assert outside.read_text() == (tables / "notes.txt").read_text() == "user data"
    assert set(extract_text(page).split()).isdisjoint(run.split["stay_id"])
    assert "holds patient data" in extract_text(
        markup_report[0]
    ) and "holds patient data" not in extract_text(page)
    assert "Trained on A, tested on B" in extract_text(page)
    for file in tables.glob("*.parquet"):
        assert {"stay_id", "patient_id"}.isdisjoint(pd.read_parquet(file).columns)
    assert not list(directory.glob(".*"))


def test_write_report_rejects_linked_table_directory(synthetic_run, synthetic_warehouse, tmp_path):
    run = load_run(shutil.copytree(synthetic_run.path, tmp_path / "run"))
    (run.path / "explanations").symlink_to(tmp_path)

    with pytest.raises(SepsisError, match="explanations is a link"):
        write_report(run, synthetic_warehouse)


def test_write_report_rejects_other_warehouse(markup_report, synthetic_run, tmp_path):
    directory = shutil.copytree(synthetic_run.path, tmp_path / "run")

    with pytest.raises(SepsisError, match=r"db\.duckdb is not the warehouse that .* was evaluated on"):
        write_report(directory, markup_report[1])

    assert not (directory / "report.html").exists()


def test_external_validation_report_has_attrition_and_missing_variables(
    synthetic_run, synthetic_warehouse, tmp_path
):
    run = validate(synthetic_run, tmp_path / "run", synthetic_warehouse, source="mimic")

    page = write_report(run, synthetic_warehouse, stays=select_example_stays(run)[:1], quick=True)

    text = extract_text(page)
    assert "in MIMIC-III format after training on synthetic data in PhysioNet 2019 format" in text
    assert "All ICU stays" in text and "That rise alone has a same-hour AUROC" in text
    assert "are always missing" in text and "End-tidal CO2" in text
    assert "sepsis validate" in page.read_text(encoding="utf-8")


def test_concurrent_report_warns_without_test_patients(synthetic_warehouse, tmp_path):
    run = train(
        tmp_path / "run",
        synthetic_warehouse,
        task="concurrent",
        test_share=0,
        trials=1,
        across_hospitals=False,
    )

    text = extract_text(write_report(run, synthetic_warehouse, quick=True))

    assert "This run has no test patients" in text and "training patients" in text
    assert f"recognised {run.metrics['sensitivity']:.0%} of" in text
    assert "Utility" not in text
