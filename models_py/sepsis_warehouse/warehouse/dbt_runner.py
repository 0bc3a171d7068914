"""Runs dbt in this process, without logging and without writing to the project's directory."""

import gc
import json
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from sepsis_warehouse.common import progress, resources
from sepsis_warehouse.common.atomic_writes import write_atomically
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import SOURCES

# A run takes these from its arguments, never from the caller's environment.
BUILD_VARIABLES = (
    *(source.variable for source in SOURCES.values()),
    *("SEPSIS_DB", "SEPSIS_DICTIONARY_DIR", "SEPSIS_UNITS", "SEPSIS_ONLY", "SEPSIS_SKIP_LOADING"),
    *("SEPSIS_THREADS", "SEPSIS_MEMORY_LIMIT"),
)
# dbt would otherwise read a .env file in the working directory or any parent.
IGNORE_DOTENV = {"PYTHON_DOTENV_DISABLED": "1"}
MAX_CACHED_MANIFESTS = 20

# dbt keeps its state in globals and reads the environment.
_DBT_LOCK = threading.Lock()


class ModelProgress(ExitStack):
    """Shows dbt's events as one progress bar, and collects the `notes` that the last hook logs."""

    def __init__(self, description: str) -> None:
        super().__init__()
        self.description = description
        self.advance: Callable[[float], None] | None = None
        self.notes: list[str] = []

    def handle_event(self, event: Any) -> None:
        if event.info.name == "LogStartLine" and not self.advance:
            self.advance = self.enter_context(progress.step(self.description, event.data.total))
        elif event.info.name == "LogModelResult" and self.advance:
            self.advance(1)
        elif event.info.name == "JinjaLogInfo":
            self.notes.append(event.data.msg)


def list_common_flags(output_directory: str | Path) -> list[str]:
    return [
        *("--project-dir", str(resources.PROJECT_DIR), "--profiles-dir", str(resources.PROFILES_DIR)),
        *("--target-path", str(output_directory), "--log-path", str(output_directory)),
        *("--log-level-file", "none", "--no-use-colors", "--no-write-json", "--no-partial-parse"),
        "--no-send-anonymous-usage-stats",
    ]


def run_dbt(
    arguments: Sequence[str], environment: Mapping[str, str], on_event: Callable[[Any], None] | None = None
) -> tuple[Any, list[Any]]:
    """Run a dbt command with these environment variables, and return its manifest and results."""
    with _DBT_LOCK, tempfile.TemporaryDirectory() as directory, _configure_process(environment):
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager

        flags = [*list_common_flags(directory), "--log-level", "none"]
        try:
            manifest = _load_manifest(flags, environment)
            results = list(getattr(_invoke_dbt([*arguments, *flags], manifest, on_event), "results", []))
        finally:
            DuckDBConnectionManager.close_all_connections()
    for result in results:
        if result.status in ("error", "fail"):
            cause = re.sub(r"\A\w+ Error in .*\s+", "", result.message or "")
            raise SepsisError(f"{result.node.name} failed: {cause}")
    return manifest, results


def run_models(db: Path, sources: Sequence[str], options: Mapping[str, object]) -> dict[str, Any]:
    """Run every model on the raw tables that `db` already has, and return the results by relation."""
    environment = {SOURCES[name].variable: str(db) for name in sources}
    environment |= {"SEPSIS_DB": str(db), "SEPSIS_KEEP_OPEN": "True", "SEPSIS_SKIP_LOADING": "1"}
    return get_model_results(run_dbt(["run", "--fail-fast", "--vars", json.dumps(options)], environment)[1])


def get_model_results(results: Sequence[Any]) -> dict[str, Any]:
    """Key the models' results by `schema.table`, without the staging models of absent sources."""
    return {
        f"{result.node.schema}.{result.node.identifier}": result
        for result in results
        if result.node.resource_type == "model" and result.message != "NOT NEEDED"
    }


def _invoke_dbt(arguments: list[str], manifest: Any = None, on_event: Any = None) -> Any:
    from dbt.cli.main import dbtRunner
    from dbt_common.exceptions import DbtRuntimeError

    outcome = dbtRunner(manifest, [on_event] if on_event else []).invoke(arguments)
    if not (error := outcome.exception):
        return outcome.result
    cause: BaseException | None = error
    while cause and not isinstance(cause, SepsisError | KeyboardInterrupt):
        cause = cause.__cause__ or cause.__context__
    raise cause or (SepsisError(error.msg.strip()) if isinstance(error, DbtRuntimeError) else error)


def _load_manifest(flags: list[str], environment: Mapping[str, str]) -> Any:
    """Parse the project, or read the result from the user's cache directory.

    dbt's partial parsing is no substitute: it starts again whenever a source's path or an option changes.
    """
    from dbt.contracts.graph.manifest import Manifest

    # These decide which models are enabled, and what they depend on.
    kinds = {source.has_events for source in SOURCES.values() if environment.get(source.variable)}
    key = "-".join(map(str, [*sorted(kinds or {False, True}), environment.get("SEPSIS_ONLY", "all")]))
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (never raises)
    path = Path(cache, "sepsis-warehouse", f"{resources.compute_project_digest()[:32]}-{key}.json")
    # Any failure to read the cache is a cache miss.
    with suppress(Exception):
        return Manifest.from_dict(json.loads(path.read_bytes()))
    manifest = _invoke_dbt(["parse", *flags])
    with suppress(OSError, SepsisError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        cached = sorted(path.parent.glob("[0-9a-f]*.*"), key=lambda file: file.stat().st_mtime)
        for expired in cached[:-MAX_CACHED_MANIFESTS]:
            expired.unlink()
        with write_atomically(path) as temporary_path:
            temporary_path.write_text(json.dumps(manifest.to_dict(), default=str), encoding="utf-8")
    return manifest


@contextmanager
def _configure_process(environment: Mapping[str, str]) -> Iterator[None]:
    """Set `environment`, unset the user's DBT_ variables, and collect garbage rarely."""
    names = {*environment, *IGNORE_DOTENV, *BUILD_VARIABLES}
    names |= {name for name in os.environ if name.startswith("DBT_")}
    saved = {name: os.environ.pop(name) for name in names if name in os.environ}
    os.environ.update(environment, **IGNORE_DOTENV)
    # dbt allocates millions of long-lived objects, and scanning them slows every build.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        for name in names:
            os.environ.pop(name, None)
        os.environ.update(saved)
