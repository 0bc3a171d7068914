"""The registry of sources, which is `sepsis_schemas` in dbt_project.yml. `sepsis --help` imports this."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.resources import read_project_variables

# What a caller may pass for a source: one path, or one for each release.
SourcePaths = str | Path | Sequence[str | Path] | None
SourceDirectories = dict[str, list[Path]]


@dataclass(frozen=True)
class Source:
    """The keys of a registry entry that Python reads. dbt_project.yml describes them."""

    name: str
    help: str
    has_events: bool
    releases: Mapping[str, str]
    reader: str = "event_tables"
    own_release: str | None = None

    @property
    def variable(self) -> str:
        """The environment variable that holds the source's directories."""
        return f"SEPSIS_{self.name.upper()}_DIR"


# Hourly files come first, since commands default to the first source that a warehouse has.
SOURCES = {
    name: Source(name, **{key: value for key, value in entry.items() if key in Source.__annotations__})
    for name, entry in sorted(
        read_project_variables()["sepsis_schemas"].items(), key=lambda item: item[1]["has_events"]
    )
}
EVENT_SOURCES = [name for name, source in SOURCES.items() if source.has_events]
RELEASE_NAMES = {release: name for source in SOURCES.values() for release, name in source.releases.items()}

if TYPE_CHECKING:
    SourceName = str
else:
    # A schema, or one of several releases in it.
    _RELEASES = [release for name in EVENT_SOURCES for release in SOURCES[name].releases]
    SourceName = Literal[tuple(dict.fromkeys([*SOURCES, *_RELEASES]))]


def resolve_source_directories(sources: Mapping[str, SourcePaths]) -> SourceDirectories:
    """Return each source's absolute paths, from keyword arguments such as `mimic="data/mimic"`."""
    directories = {}
    for name, value in sources.items():
        if name not in SOURCES:
            raise TypeError(f"Unexpected keyword argument {name!r}. The sources are {', '.join(SOURCES)}.")
        if not value:
            continue
        paths = [Path(path).expanduser() for path in ([value] if isinstance(value, str | Path) else value)]
        max_count = len(SOURCES[name].releases) if SOURCES[name].has_events else 1
        if len(paths) > max_count:
            raise SepsisError(f"Too many paths for {name}: expected at most {max_count}; got {len(paths)}.")
        for path in paths:
            if not path.exists():
                raise SepsisError(f"{path} does not exist.")
        directories[name] = [path.absolute() for path in paths]
    return directories


def read_source_environment() -> dict[str, SourcePaths]:
    """Read each SEPSIS_NAME_DIR that is set. Like PATH, it may list several directories."""
    return {
        name: value if Path(value).exists() else value.split(os.pathsep)
        for name, source in SOURCES.items()
        if (value := os.environ.get(source.variable))
    }
