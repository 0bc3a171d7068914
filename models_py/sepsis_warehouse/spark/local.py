"""Exports, runs the models on Spark in local mode, and imports them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Mapping
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from sepsis_warehouse.common import progress
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import SourcePaths, resolve_source_directories
from sepsis_warehouse.spark.parquet import export_raw, import_models
from sepsis_warehouse.warehouse.building import create_build_environment, format_option_variables
from sepsis_warehouse.warehouse.database import resolve_output_path
from sepsis_warehouse.warehouse.dbt_runner import BUILD_VARIABLES, IGNORE_DOTENV, list_common_flags
from sepsis_warehouse.warehouse.working_copy import checkpoint_database


def build(
    db: str | Path,
    *,
    options: Mapping[str, object] | None = None,
    units: Mapping[str, str] | None = None,
    dictionary: str | Path | None = None,
    threads: int | None = None,
    **sources: SourcePaths,
) -> list[str]:
    """Build a warehouse on Spark in local mode, and return the models' tables as `schema.table`.

    The parameters are those of `sepsis_warehouse.build`.
    """
    directories = resolve_source_directories(sources)
    settings = create_build_environment(directories, threads, units=units)
    variables = format_option_variables(options or {}, directories)
    if not (find_spec("pyspark") and find_spec("dbt.adapters.spark")):
        raise SepsisError("Spark is not installed. Install the extra: sepsis-warehouse[spark].")
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise SepsisError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    target = resolve_output_path(db)
    # A locked or invalid file is reported before Spark starts.
    checkpoint_database(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Patient data is written only beside the warehouse.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f"{target.name}.spark-") as work_directory:
        directory = Path(work_directory, "parquet")
        export_raw(directory, units=units, dictionary=dictionary, **sources)
        _run_models(Path(work_directory), settings | {"SEPSIS_SPARK_DIR": str(directory)}, variables)
        return import_models(directory, db)


def _run_models(work_directory: Path, settings: Mapping[str, str], variables: Mapping[str, str]) -> None:
    """Run dbt in a process of its own: in this one it would take over the caller's Spark session."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in BUILD_VARIABLES and not name.startswith(("DBT_", "SPARK_", "PYSPARK_", "HADOOP_"))
    }
    command = [
        *(sys.executable, "-m", "dbt.cli.main", "run", "--target", "spark", "--vars", json.dumps(variables)),
        *("--log-format", "json", "--fail-fast", *list_common_flags(work_directory)),
    ]
    local_mode = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(work_directory)}
    environment = {**inherited, **settings, **IGNORE_DOTENV, **local_mode}
    other_output: deque[str] = deque(maxlen=10)
    errors, advance = [], None
    with ExitStack() as stack:
        dbt = stack.enter_context(
            subprocess.Popen(
                command,
                cwd=work_directory,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        )
        stack.callback(dbt.kill)
        for line in dbt.stdout or ():
            if not line.startswith('{"data"'):
                other_output.append(line)
                continue
            event = json.loads(line)
            name = event["info"]["name"]
            if name == "LogStartLine" and not advance:
                advance = stack.enter_context(progress.step("Building on Spark", event["data"]["total"]))
            elif name == "LogModelResult" and advance:
                advance(1)
            elif name in ("MainEncounteredError", "RunResultError"):
                errors.append(event["info"]["msg"])
        if dbt.wait():
            cause = errors[0] if errors else "".join(other_output)
            cause, _, _java_stack = cause.partition("\tat ")
            raise SepsisError(f"The Spark run failed: {cause.strip()[:2000]}")
