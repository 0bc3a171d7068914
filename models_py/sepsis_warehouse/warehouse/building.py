"""`sepsis build`: raw files to marts. The warehouse changes only if the whole build succeeds."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb

from sepsis_warehouse.common import progress
from sepsis_warehouse.common.choices import Only, check_choice
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.registry import (
    SOURCES,
    SourceDirectories,
    SourcePaths,
    resolve_source_directories,
)
from sepsis_warehouse.warehouse import build_state
from sepsis_warehouse.warehouse.database import (
    describe_name_conflict,
    get_format_version,
    open_database,
    resolve_output_path,
)
from sepsis_warehouse.warehouse.dbt_runner import ModelProgress, get_model_results, run_dbt
from sepsis_warehouse.warehouse.limits import MAX_THREADS
from sepsis_warehouse.warehouse.working_copy import acquire_build_lock, open_working_copy


@dataclass(frozen=True)
class BuildSummary:
    """The result of `build`: the relations that it `built`, those that were `unchanged`, and its `notes`."""

    db: Path
    built: list[str]
    unchanged: list[str]
    notes: list[str]


def build(
    db: str | Path,
    *,
    options: Mapping[str, object] | None = None,
    units: Mapping[str, str] | None = None,
    dictionary: str | Path | None = None,
    only: Only | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    show: Callable[[str], None] = progress.console.print,
    **sources: SourcePaths,
) -> BuildSummary:
    """Build or update a warehouse. Only the files and models that changed are read and built again.

    Parameters
    ----------
    db : str or Path
        The warehouse file. A new one may not be named after a schema, as mimic.duckdb is.
    options : mapping, optional
        Sepsis-3 options, such as {"cultures": "blood"}. The others take their defaults.
    units : mapping, optional
        Units of the hourly files' columns, such as {"Creatinine": "umol/L"}.
    dictionary : str or Path, optional
        A directory of CSV files that extend the built-in dictionary.
    only : "labels", optional
        Stop at the Sepsis-3 labels and their evidence, unless the warehouse already has more.
    threads : int, optional
        DuckDB's threads. By default one for each core.
    memory_limit : str, optional
        DuckDB's memory, such as "8GB".
    show : callable
        Called with each note: what changed, and which values were dropped or unknown.
    **sources : str, Path or list of them
        Raw files by source, such as `mimic=["mimic3", "mimic4"]`, `eicu`, `site` or `physionet`.
    """
    directories = resolve_source_directories(sources)
    environment = create_build_environment(directories, threads, memory_limit, units)
    inputs = [path for paths in directories.values() for path in paths]
    if dictionary:
        inputs.append(Path(dictionary).expanduser().absolute())
        environment["SEPSIS_DICTIONARY_DIR"] = str(inputs[-1])
    if only is not None:
        check_choice("only", only, Only)
    variables = format_option_variables(options or {}, directories)
    target = resolve_output_path(db)
    try:
        with acquire_build_lock(target):
            # Marts that were not rebuilt would disagree with the labels.
            has_more_marts = only is not None and _has_more_than_labels(target)
            if only and not has_more_marts:
                environment["SEPSIS_ONLY"] = only
            request_digest = build_state.compute_request_digest(target, inputs, environment, variables)
            state = build_state.load_build_state(target, request_digest, list(directories))
        built, unchanged, notes = (
            ([], *state) if state else _run_build(target, request_digest, environment, variables)
        )
    except (OSError, duckdb.Error) as error:
        raise SepsisError(f"{db} could not be written, and is unchanged: {error}") from error
    if has_more_marts:
        notes.append("The warehouse already has more than labels, so all of it is kept up to date.")
    if conflict := describe_name_conflict(db):
        notes.append(conflict)
    for note in notes:
        show(note)
    return BuildSummary(Path(db), built, unchanged, notes)


def _has_more_than_labels(db: Path) -> bool:
    if not db.exists():
        return False
    with open_database(db, read_only=True) as connection:
        query = "from meta.models where model like '%features_hourly' or model = 'sofa2_hourly'"
        return get_format_version(connection) is not None and bool(connection.execute(query).fetchall())


def _run_build(
    db: Path, request_digest: str, environment: Mapping[str, str], variables: Mapping[str, str]
) -> tuple[list[str], list[str], list[str]]:
    """Return the built relations, the unchanged relations and the notes."""
    arguments = ["run", "--fail-fast", "--vars", json.dumps(variables)]
    if only := environment.get("SEPSIS_ONLY"):
        arguments += ["--select", f"+tag:{only}"]
    with open_working_copy(db) as working_copy, ModelProgress("Building the models") as events:
        _, results = run_dbt(arguments, {**environment, "SEPSIS_DB": str(working_copy)}, events.handle_event)
        models = get_model_results(results)
        built = [relation for relation, result in models.items() if result.message != "UNCHANGED"]
        build_state.save_build_state(working_copy, request_digest, list(models))
    return built, [relation for relation in models if relation not in built], events.notes


def create_build_environment(
    directories: SourceDirectories,
    threads: int | None = None,
    memory_limit: str | None = None,
    units: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """Validate the arguments, and return them as the environment variables that dbt reads."""
    if not directories:
        names = ", ".join(f"{name} (--{name})" for name in SOURCES)
        raise SepsisError(f"No source was given. Expected a directory for at least one of {names}.")
    environment = {"SEPSIS_KEEP_OPEN": "True", "SEPSIS_SKIP_UNCHANGED": "true"}
    for name, paths in directories.items():
        environment[SOURCES[name].variable] = os.pathsep.join(map(str, paths))
    if units:
        if all(SOURCES[name].has_events for name in directories):
            raise SepsisError(f"units (--unit) apply only to hourly files; got {', '.join(directories)}.")
        from sepsis_warehouse.ingest.units import resolve_stated_units

        stated = resolve_stated_units(units)
        environment["SEPSIS_UNITS"] = ",".join(f"{column}={unit.name}" for column, unit in stated.items())
    if threads is not None:
        if not 1 <= threads <= MAX_THREADS:
            raise SepsisError(f"threads must be from 1 to {MAX_THREADS}; got {threads}.")
        environment["SEPSIS_THREADS"] = str(threads)
    if memory_limit is not None:
        if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]+)? ?[KMGT]i?B", memory_limit, re.IGNORECASE):
            raise SepsisError(f"memory_limit must look like 8GB or 500MB; got {memory_limit!r}.")
        environment["SEPSIS_MEMORY_LIMIT"] = memory_limit
    return environment


def format_option_variables(options: Mapping[str, object], directories: SourceDirectories) -> dict[str, str]:
    """Return the Sepsis-3 `options` as dbt vars."""
    if options and not any(SOURCES[name].has_events for name in directories):
        raise SepsisError(
            f"options (--set) do not apply to hourly files, which have labels; got {', '.join(options)}."
        )
    variables = {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in options.items()
    }
    for name, value in variables.items():
        # dbt would render a value as Jinja before the project could validate it.
        if not re.fullmatch(r"[\w.]+=[\w.+-]*", assignment := f"{name}={value}", re.ASCII):
            raise SepsisError(f"Invalid option {assignment!r}: expected one word or number as its value.")
    return variables
