"""The wheel, installed outside the checkout. Its dependencies are borrowed from this environment."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.support.small_project import ROOT

pytestmark = pytest.mark.slow

UV = os.environ.get("UV") or shutil.which("uv")
HEAVY = ("dbt", "duckdb", "pandas", "pyarrow", "numpy", "sklearn", "xgboost", "matplotlib", "sqlglot")


def run_command(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def read_modification_times(directory):
    files = [path for path in directory.rglob("*") if "__pycache__" not in path.parts and path.is_file()]
    return {path: path.stat().st_mtime_ns for path in files}


@pytest.mark.skipif(not UV, reason="needs uv")
def test_the_demo_runs_from_a_wheel_and_writes_nothing_into_it(tmp_path):
    run_command(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "/target/" in name or "/logs/" in name]

    environment, work = tmp_path / "env", tmp_path / "Zoë's work"
    work.mkdir()
    run_command(UV, "venv", "--python", sys.executable, environment)
    run_command(UV, "pip", "install", "--python", environment, "--no-deps", wheel)
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    # A directory named in a .pth file has its own .pth files ignored, so the checkout stays out of reach.
    (environment / paths["purelib"] / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    before = read_modification_times(environment)

    settings = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": ""}
    run_command(environment / paths["scripts"] / "sepsis", "demo", "--out", "demo", cwd=work, env=settings)
    assert list(work.glob("demo/**/report.html"))
    assert "Synthetic data" in (work / "demo/study/cohort.html").read_text(encoding="utf-8")
    assert read_modification_times(environment) == before


def test_help_imports_no_heavy_library():
    code = "from sepsis_warehouse.cli import main; main()"
    result = run_command(sys.executable, "-X", "importtime", "-c", code, "--help")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "build" in result.stdout
    assert "typer" in imported
    assert not imported.intersection(HEAVY)
