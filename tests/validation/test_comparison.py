from dataclasses import replace

import pytest

from sepsis_warehouse import compare
from sepsis_warehouse.cli._summary import print_comparison
from sepsis_warehouse.common.errors import SepsisError


def test_compare_pairs_only_runs_with_the_same_patients(
    synthetic_run, linear_run, mimic_run, tmp_path, capsys
):
    marked_up = replace(linear_run, path=tmp_path / "<b>linear")
    result = compare(synthetic_run, marked_up, mimic_run, out=tmp_path / "page.html")

    assert result.differences[["run", "against"]].drop_duplicates().to_numpy().tolist() == [
        ["<b>linear", "early"]
    ]
    test = result.differences.set_index("metric").loc["auroc"]
    assert test["difference"] == pytest.approx(linear_run.metrics["auroc"] - synthetic_run.metrics["auroc"])
    assert test["low"] < test["difference"] < test["high"]
    assert result.figures.query("metric == 'auroc'")["value"].iloc[2] == pytest.approx(
        mimic_run.metrics["auroc"]
    )
    print_comparison(result)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for shown in (capsys.readouterr().out, page, repr(result)):
        assert "mimic cannot be paired with early" in shown and "synthetic" in shown.lower()
    assert "<b>" not in page and str(tmp_path) not in page


def test_compare_ignores_row_order_and_checks_labels(linear_run):
    rows = linear_run.predictions
    shuffled = replace(linear_run, patient_tables={"predictions": rows.sample(frac=1, random_state=0)})
    shifted = rows.assign(label=rows["label"].shift(fill_value=0))
    relabelled = replace(linear_run, patient_tables={"predictions": shifted})

    result = compare([linear_run, shuffled, relabelled])

    assert set(result.differences["run"]) == {"linear (2)"}
    assert not result.differences[["difference", "low", "high"]].any(axis=None)
    assert "same ids but different hours or labels" in result.notes[0]


def test_compare_rejects_one_run_and_a_non_html_output(linear_run):
    with pytest.raises(SepsisError, match="at least two"):
        compare(linear_run)
    with pytest.raises(SepsisError, match=r"out must end in \.html"):
        compare(linear_run, linear_run, out=linear_run.path / "metrics.json")
