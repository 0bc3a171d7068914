import pandas as pd
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.synthetic import generate
from sepsis_warehouse.synthetic.generator import MARKER_FILE


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_generate_is_deterministic_for_a_seed(tmp_path):
    for name, seed in {"first": 1, "again": 1, "other": 2}.items():
        generate(tmp_path / name, mimic_stays=5, challenge_stays=5, seed=seed)
    assert read_files(tmp_path / "first") == read_files(tmp_path / "again") != read_files(tmp_path / "other")


def test_generate_removes_files_of_a_previous_call(tmp_path):
    generate(tmp_path, mimic_stays=1, challenge_stays=20)
    data = generate(tmp_path, mimic_stays=1, challenge_stays=3)
    assert {path.stem for path in data.physionet_dir.rglob("*.psv")} == set(data.physionet_truth.stay_id)
    assert (data.mimic_dir / MARKER_FILE).is_file() and (data.physionet_dir / MARKER_FILE).is_file()


def test_generate_does_not_overwrite_real_data(tmp_path):
    real = tmp_path / "mimic" / "PATIENTS.csv"
    real.parent.mkdir()
    real.write_text("real")
    with pytest.raises(SepsisError, match="not synthetic"):
        generate(tmp_path, mimic_stays=2, challenge_stays=2)
    assert list(read_files(tmp_path).values()) == [b"real"]


def test_generate_rejects_zero_stays(tmp_path):
    with pytest.raises(SepsisError, match="mimic_stays must be from 1"):
        generate(tmp_path, mimic_stays=0)


def test_challenge_labels_span_six_hours_before_onset_to_three_after(tmp_path):
    data = generate(tmp_path, mimic_stays=1, challenge_stays=60, seed=3)
    assert set(data.physionet_truth.hospital) == {"A", "B"}
    assert data.physionet_truth.is_onset_known.sum() > 5
    for stay in data.physionet_truth.itertuples():
        rows = pd.read_csv(data.physionet_dir / f"training_set{stay.hospital}/{stay.stay_id}.psv", sep="|")
        positive = rows.ICULOS[rows.SepsisLabel == 1].tolist()
        assert rows.shape[1] == 41
        assert bool(positive) == stay.is_sepsis
        if stay.is_onset_known:
            assert positive == list(range(stay.onset_hour - 6, stay.onset_hour + 4))
            assert positive[-1] == rows.ICULOS.max()
