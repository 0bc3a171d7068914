"""The package's exports, and the commands in new processes."""

import inspect
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import sepsis_warehouse as sw

RECIPE_FILE = """
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sepsis_warehouse import recipe_of

linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=500))
boosted = recipe_of(LGBMClassifier(n_estimators=30, verbose=-1), search={"num_leaves": (4, 16)})
"""


def run_cli(*arguments, cwd=None, status=0):
    command = [sys.executable, "-c", "from sepsis_warehouse.cli import main; main()", *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=os.environ | {"COLUMNS": "80"}
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def test_every_export_is_callable():
    from sepsis_warehouse.train import train

    assert all(callable(getattr(sw, name)) for name in dir(sw) if name != "__version__")
    assert sw.train.train is train and inspect.signature(sw.train) == inspect.signature(train)
    assert not hasattr(sw, "no_such_name")


def test_every_public_function_has_a_signature():
    assert all(inspect.signature(getattr(sw, name)).parameters for name in sw.__all__ if name.islower())


def test_run_repr_is_a_short_summary(linear_run):
    shown = repr(linear_run)
    assert len(shown) < 500 and "SYNTHETIC" in shown and f"AUROC {linear_run.metrics['auroc']:.3f}" in shown


def test_cli_prints_version_and_untruncated_options():
    assert run_cli("--version") == f"sepsis-warehouse {sw.__version__}\n"
    assert "--no-across-hospitals" in run_cli("train", "--help")


@pytest.mark.slow
def test_own_models_work_in_every_command(synthetic_warehouse, ward, tmp_path):
    (tmp_path / "models.py").write_text(RECIPE_FILE)
    ward.to_csv(tmp_path / "ward.csv", index=False)
    db, stay = ["--db", synthetic_warehouse], ward["Patient_ID"][0]

    def run(*arguments, status=0):
        return run_cli(*arguments, cwd=tmp_path, status=status)

    for name in ("linear", "boosted"):
        quick = ["--trials", 2, "--no-across-hospitals", "--without", "*_24h"]
        run("train", "--out", name, "--recipe", f"models.py:{name}", *db, *quick)
    error = run("compare", "linear", "boosted", status=1)
    trust = shlex.split(re.search(r"--trust \S+", error)[0])
    assert "boosted minus linear, paired" in run("compare", "linear", "boosted", "--out", "both.html", *trust)

    for name, shown, own in (("linear", "Logistic regression", []), ("boosted", "LightGBM", trust)):
        adapted = f"{name}-adapted"
        assert "Recalibrated" in run(
            "adapt", name, "--out", adapted, *db, "--source", "mimic", "--alert-share", 0.1, *own
        )
        reported = name if own else adapted
        run("report", reported, *db, "--quick", "--examples", *own)
        page = (tmp_path / reported / "report.html").read_text(encoding="utf-8")
        assert f"SHAP values: {shown}" in page
        assert ("sepsis adapt trained" in page) == (reported == adapted)

        run("predict", adapted, *db, "--out", "mimic.csv", *own)
        assert 0.05 < pd.read_csv(tmp_path / "mimic.csv")["alert"].mean() < 0.3
        run("predict", adapted, "ward.csv", "--out", "ward.parquet", *own)
        risk = pd.read_parquet(tmp_path / "ward.parquet").set_index(["stay_id", "hour"])["probability"]
        explanation = json.loads(run("explain", adapted, "ward.csv", "--stay", stay, "--json", *own))
        total = explanation["baseline"] + sum(step["contribution"] for step in explanation["contributions"])
        assert total == pytest.approx(risk[stay, explanation["hour"]], abs=1e-6)
        assert "This patient" in run("explain", name, *db, "--stay", stay, *own)


@pytest.mark.slow
def test_compare_models_example_runs(tmp_path):
    script = Path(__file__).parents[2] / "examples" / "compare_models.py"
    done = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "trees minus linear" in (tmp_path / "comparison.html").read_text(encoding="utf-8")
