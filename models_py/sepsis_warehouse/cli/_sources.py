"""A flag for each source of the registry."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from sepsis_warehouse.ingest.registry import SOURCES, read_source_environment


def add_source_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags to `command`. Its argument `sources` gets their paths, or else the environment's."""

    @wraps(command)
    def wrapper(**arguments: Any) -> None:
        paths_by_source = {name: paths for name in SOURCES if (paths := arguments.pop(name))}
        command(sources=read_source_environment() | paths_by_source, **arguments)

    flags = {
        name: Annotated[
            list[Path] | None, typer.Option(metavar="DIR", help=f"{source.help} Or set {source.variable}.")
        ]
        for name, source in SOURCES.items()
    }
    keyword = inspect.Parameter.KEYWORD_ONLY
    existing = [
        parameter.replace(kind=keyword)
        for parameter in inspect.signature(command).parameters.values()
        if parameter.name != "sources"
    ]
    added = [inspect.Parameter(name, keyword, default=None, annotation=flag) for name, flag in flags.items()]
    vars(wrapper)["__signature__"] = inspect.Signature(added + existing)
    wrapper.__annotations__ = {**command.__annotations__, **flags}
    return wrapper
