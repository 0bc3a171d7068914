"""Fixtures that several directories import. Each result is stored, and so computed once per test run."""

import pandas as pd
import pytest
from filelock import FileLock

from sepsis_warehouse import load_run
from tests.conftest import build_once
from tests.support.own_models import train_linear

__all__ = ["linear_run", "mimic_run", "unlabelled_warehouse", "ward"]


def train_once(out, db, **options):
    with FileLock(out.with_suffix(".once")):
        if not out.exists():
            train_linear(out, db, **options)
    return load_run(out)


@pytest.fixture(scope="session")
def linear_run(synthetic_warehouse, shared_dir):
    return train_once(shared_dir / "runs" / "linear", synthetic_warehouse)


@pytest.fixture(scope="session")
def mimic_run(synthetic_warehouse, shared_dir):
    return train_once(shared_dir / "runs" / "mimic", synthetic_warehouse, source="mimic")


@pytest.fixture(scope="session")
def ward(synthetic):
    """Sixty stays without labels, as a hospital would export them."""
    files = sorted(synthetic.physionet_dir.rglob("*.psv"))[:60]
    stays = [pd.read_csv(file, sep="|").assign(Patient_ID=file.stem) for file in files]
    return pd.concat(stays, ignore_index=True).drop(columns="SepsisLabel")


@pytest.fixture(scope="session")
def unlabelled_warehouse(ward, shared_dir, tmp_path_factory):
    path = tmp_path_factory.mktemp("unlabelled") / "ward.csv"
    ward.to_csv(path, index=False)
    return build_once(shared_dir / "unlabelled.duckdb", physionet=path)
