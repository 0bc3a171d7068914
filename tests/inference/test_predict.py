import shutil

import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.modelling.data.sandbox import SMALL_INPUT_ROWS
from sepsis_warehouse.predict import predict
from sepsis_warehouse.runs import load_run


@pytest.fixture(scope="module")
def run(synthetic_run):
    return load_run(synthetic_run.path)


@pytest.fixture
def files(synthetic, run, tmp_path):
    """Twenty of the test patients' files."""
    directory = tmp_path / "files"
    directory.mkdir()
    for stay in run.predictions["stay_id"].unique()[:20]:
        shutil.copy(next(synthetic.physionet_dir.rglob(f"{stay}.psv")), directory)
    return directory


def test_predict_files_equals_stored_predictions(run, files, tmp_path):
    predict(run, files, tmp_path / "out")
    for file in files.iterdir():
        written = pd.read_csv(tmp_path / "out" / file.name, sep="|")
        expected = run.predictions[run.predictions["stay_id"] == file.stem]
        assert list(written) == ["PredictedProbability", "PredictedLabel"]
        np.testing.assert_allclose(written["PredictedProbability"], expected["stack"], atol=1e-6)
        assert list(written["PredictedLabel"]) == list(expected["alert"].astype(int))


def test_predict_one_stay_equals_predict_many(run, synthetic):
    together = predict(run, synthetic.physionet_dir)
    assert len(together) > SMALL_INPUT_ROWS
    for file in sorted(synthetic.physionet_dir.rglob("*.psv"))[:5]:
        expected = together.loc[together["stay_id"] == file.stem, "probability"]
        np.testing.assert_allclose(predict(run, file)["probability"], expected, rtol=1e-6)


def test_truncating_a_record_changes_no_earlier_prediction(run, files):
    whole = predict(run, files)
    random = np.random.default_rng(0)
    for file in files.iterdir():
        record = pd.read_csv(file, sep="|").drop(columns="SepsisLabel")
        record.head(random.integers(1, len(record))).to_csv(file, sep="|", index=False, na_rep="NaN")
    both = predict(run, files).merge(whole, on=["stay_id", "hour"], how="left")
    assert len(both) < len(whole)
    np.testing.assert_allclose(both["probability_x"], both["probability_y"], atol=1e-6)


def test_predict_overwrites_predictions_and_never_its_input(run, files, tmp_path):
    file = next(files.iterdir())
    original = file.read_bytes()
    for _ in range(2):
        assert len(predict(run, file, tmp_path / "out")) == len(original.splitlines()) - 1
    with pytest.raises(SepsisError, match="holds no predictions"):
        predict(run, files, files)
    assert file.read_bytes() == original
