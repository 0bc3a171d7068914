import shutil

import pytest

from sepsis_warehouse.common import resources
from tests.support.small_project import PATHS, write_mimic, write_project


@pytest.fixture(scope="session")
def small_project_dir(tmp_path_factory):
    directory = write_project(tmp_path_factory.mktemp("project"))
    for name in ("variables", "units", "unit_spellings", "unit_evidence"):
        shutil.copy(resources.DICTIONARY_DIR / f"{name}.csv", directory / PATHS["DICTIONARY_DIR"])
    return directory


@pytest.fixture
def project(small_project_dir, monkeypatch):
    """The project's hooks, macros and profile around a few small models, so that a build is quick."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(small_project_dir / "cache"))
    for name, path in PATHS.items():
        monkeypatch.setattr(resources, name, small_project_dir / path)
    return small_project_dir


@pytest.fixture
def editable_project(project, tmp_path, monkeypatch):
    copy = shutil.copytree(project, tmp_path / "project")
    for name, path in PATHS.items():
        monkeypatch.setattr(resources, name, copy / path)
    return copy


@pytest.fixture
def mimic(tmp_path):
    return write_mimic(tmp_path / 'Zoë\'s {{ data }} "x"')
