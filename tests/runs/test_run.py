import json
import os
import shutil

import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.output_directory import create_output_directory
from sepsis_warehouse.modelling.estimators.thresholds import find_best_threshold
from sepsis_warehouse.predict import predict
from sepsis_warehouse.runs import load_run
from sepsis_warehouse.runs.model_files import save_stack


@pytest.fixture
def directory(synthetic_run, tmp_path):
    return shutil.copytree(synthetic_run.path, tmp_path / "run")


def test_create_output_directory_never_overwrites(directory):
    with pytest.raises(SepsisError, match="already exists"), create_output_directory(directory):
        pass
    assert load_run(directory).metrics["auroc"] > 0.5


def test_interrupted_output_is_absent_and_keeps_checkpoints(tmp_path):
    out = tmp_path / "run"
    with pytest.raises(KeyboardInterrupt), create_output_directory(out) as output:
        (output.files / "half").write_text("half")
        output.checkpoint_directory.mkdir()
        raise KeyboardInterrupt
    assert not out.exists()
    with create_output_directory(out) as output:
        assert output.checkpoint_directory.exists()
        with pytest.raises(SepsisError, match="Another command"), create_output_directory(out):
            pass
        (output.files / "whole").write_text("whole")
    assert [path.name for path in sorted(tmp_path.rglob("*"))] == ["run", "whole"]


@pytest.mark.parametrize("function", [os.getcwd, find_best_threshold])
def test_load_run_rejects_an_untrusted_function(directory, function):
    stack = load_run(directory).stack
    stack.preprocessor_ = FunctionTransformer(function)
    save_stack(stack, directory)
    with pytest.raises(SepsisError, match="Untrusted"):
        load_run(directory)


def test_load_run_rejects_a_tree_index_out_of_range(directory):
    stack = load_run(directory).stack
    stack.named_estimators_["forest"].estimators_[0].tree_.children_left[0] = 10**9
    save_stack(stack, directory)
    with pytest.raises(SepsisError, match="damaged tree"):
        load_run(directory)


@pytest.mark.parametrize(
    "sql",
    ["select * from read_text('{secret}')", "copy (select 1) to '{secret}'", "select 1; attach '{secret}'"],
)
@pytest.mark.parametrize("is_one_stay", [True, False])
def test_stored_sql_has_no_file_access(directory, synthetic, tmp_path, sql, is_one_stay):
    secret = tmp_path / "secret.txt"
    secret.write_text("private")
    (directory / "features.sql").write_text(sql.format(secret=secret))
    with pytest.raises(SepsisError, match=r"single SELECT|Permission Error"):
        files = synthetic.physionet_dir
        predict(directory, next(files.rglob("*.psv")) if is_one_stay else files)
    assert secret.read_text() == "private"


def test_load_run_rejects_a_symlink(directory, tmp_path):
    (directory / "features.sql").rename(tmp_path / "elsewhere.sql")
    (directory / "features.sql").symlink_to(tmp_path / "elsewhere.sql")
    with pytest.raises(SepsisError, match=r"features\.sql is a link"):
        load_run(directory)


@pytest.mark.parametrize("name", ["stack.skops", "xgboost-1.ubj", "metrics.json", "split.parquet"])
def test_load_run_reports_a_truncated_file(directory, name):
    (directory / name).write_bytes((directory / name).read_bytes()[:200])
    with pytest.raises(SepsisError, match="cannot be loaded"):
        load_run(directory)


def test_load_run_rejects_other_models_and_later_formats(directory):
    skops.io.dump(FunctionTransformer(), directory / "stack.skops")
    with pytest.raises(SepsisError, match="does not hold a stack"):
        load_run(directory)
    (directory / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(SepsisError, match="run format 99"):
        load_run(directory)
