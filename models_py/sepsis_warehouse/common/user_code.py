"""Imports a FILE.py:NAME reference. That executes the file, so only a user may supply one, never a run."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

from sepsis_warehouse.common.errors import SepsisError

# Keeps a file such as lightgbm.py from hiding the library of that name.
_PREFIX = "sepsis_user_"


def is_reference(text: str) -> bool:
    return text.rpartition(":")[0].endswith(".py")


def load_reference(reference: str) -> Any:
    file, _, name = reference.rpartition(":")
    path = Path(file).expanduser().resolve()
    specification = importlib.util.spec_from_file_location(_PREFIX + path.stem, path)
    if not (path.is_file() and specification and specification.loader):
        raise SepsisError(f"There is no file {file}.")
    module = sys.modules[specification.name] = importlib.util.module_from_spec(specification)
    try:
        specification.loader.exec_module(module)
    except Exception as error:  # The user's code may raise anything.
        raise SepsisError(f"{file} could not be run: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise SepsisError(f"{file} defines no {name!r}.")
    return getattr(module, name)


def format_reference(qualified_name: str) -> str:
    """How a user names a class or function: as FILE.py:NAME if it came from such a file."""
    module, _, name = qualified_name.rpartition(".")
    return f"{module.removeprefix(_PREFIX)}.py:{name}" if module.startswith(_PREFIX) else qualified_name


def resolve_qualified_name(reference: str) -> str:
    """The reverse of `format_reference`, which also makes the file's module importable."""
    if not is_reference(reference):
        return reference
    value = load_reference(reference)
    definition = value if hasattr(value, "__name__") else type(value)
    return f"{definition.__module__}.{definition.__name__}"
