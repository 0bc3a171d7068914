"""Data and warehouses that are made once for the whole test run. Tests must not change them."""

import os
from pathlib import Path

import pytest
from filelock import FileLock

from sepsis_warehouse import warehouse

# The workers of pytest-xdist, which start after this, keep the cores busy with one thread each.
os.environ.setdefault("OMP_NUM_THREADS", "1")

SETTINGS = (
    "DB",
    "MIMIC_DIR",
    "EICU_DIR",
    "SITE_DIR",
    "DICTIONARY_DIR",
    "PHYSIONET_DIR",
    "THREADS",
    "MEMORY_LIMIT",
)


@pytest.fixture(scope="session")
def shared_dir(tmp_path_factory):
    """A directory that all of pytest-xdist's workers see."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def _isolated_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in SETTINGS:
            patch.delenv(f"SEPSIS_{name}", raising=False)
        yield


def get_directory_or_skip(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


def build_once(db, **sources):
    with FileLock(db.with_suffix(".once")):
        if not db.exists():
            warehouse.build(db, **sources)
    return db


@pytest.fixture(scope="session")
def real_data():
    return get_directory_or_skip("SEPSIS_TEST_DATA")


@pytest.fixture(scope="session")
def reference_dir():
    return get_directory_or_skip("SEPSIS_TEST_REFERENCE")


@pytest.fixture(scope="session")
def mimic3_warehouse(real_data, shared_dir):
    return build_once(shared_dir / "mimic3.duckdb", mimic=real_data / "mimic3-demo")


@pytest.fixture(scope="session")
def mimic4_warehouse(real_data, shared_dir):
    return build_once(shared_dir / "mimic4.duckdb", mimic=real_data / "mimic4-demo")


@pytest.fixture(scope="session")
def eicu_warehouse(real_data, shared_dir):
    return build_once(shared_dir / "eicu-demo.duckdb", eicu=real_data / "eicu-demo")


@pytest.fixture(scope="session")
def physionet_warehouse(real_data, shared_dir):
    return build_once(shared_dir / "physionet2019.duckdb", physionet=real_data / "physionet2019")


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    from sepsis_warehouse.synthetic import generate

    return generate(tmp_path_factory.mktemp("synthetic"), mimic_stays=300, challenge_stays=1000, seed=0)


@pytest.fixture(scope="session")
def synthetic_warehouse(synthetic, shared_dir):
    db = shared_dir / "synthetic.duckdb"
    return build_once(db, mimic=synthetic.mimic_dir, physionet=synthetic.physionet_dir)


@pytest.fixture(scope="session")
def synthetic_run(synthetic_warehouse, tmp_path_factory):
    from sepsis_warehouse.train import train

    return train(tmp_path_factory.mktemp("runs") / "early", synthetic_warehouse, trials=1)
