"""A model meets patients from elsewhere: users' own files, whole eICU stays, and a small MIMIC cohort."""

import pandas as pd
import pytest

from sepsis_warehouse.cli._summary import print_summary
from sepsis_warehouse.explain import explain_stay
from sepsis_warehouse.ingest.hourly.reading import CHALLENGE_COLUMNS, read_challenge
from sepsis_warehouse.train import train
from sepsis_warehouse.validation.external_validation import validate
from sepsis_warehouse.warehouse import build, connect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def renumbered(synthetic, tmp_path_factory):
    """The same patients under each other's numbers, in one file, and the id that each had before."""
    records = read_challenge(synthetic.physionet_dir).to_pandas()
    stays = records["stay_id"].unique()
    numbers = pd.Series([int(stay[1:]) for stay in stays[::-1]], stays)
    directory = tmp_path_factory.mktemp("own")
    own = records[[*CHALLENGE_COLUMNS, "SepsisLabel"]].assign(Patient_ID=records["stay_id"].map(numbers))
    own.loc[:, ~own.columns.duplicated()].to_csv(directory / "ward.csv", index=False)
    build(directory / "own.duckdb", physionet=directory / "ward.csv")
    return directory / "own.duckdb", {f"p{number:06}": stay for stay, number in numbers.items()}


def test_validate_identifies_training_patients_by_values_under_new_ids(synthetic_run, renumbered, tmp_path):
    db, earlier_id = renumbered
    scored = validate(synthetic_run, tmp_path / "validated", db)
    assert set(scored.predictions["stay_id"].map(earlier_id)) == set(synthetic_run.predictions["stay_id"])
    assert scored.manifest["data"]["release"] == "hourly"


def test_numeric_patient_ids_imply_no_hospital(renumbered, tmp_path):
    run = train(tmp_path / "run", renumbered[0], trials=1, test_share=0.7)
    assert run.metrics["across_hospitals"] == []
    assert explain_stay(run, renumbered[0], "7").stay_id == "p000007"


def test_validate_excludes_stays_septic_on_admission(synthetic_run, real_data, tmp_path, capsys):
    db = tmp_path / "all.duckdb"
    build(db, mimic=real_data / "mimic3-demo", options={"exclude_septic_on_admission": False})
    with connect(db) as connection:
        on_arrival = connection.sql(
            "select stay_id from mimic.cohort where is_included and is_septic_on_admission"
        ).df()
    scored = validate(synthetic_run, tmp_path / "validated", db)
    assert len(on_arrival) > 10 and not scored.predictions["stay_id"].isin(on_arrival["stay_id"]).any()
    print_summary(scored)
    assert "Caution: These metrics are based on only" in capsys.readouterr().out
