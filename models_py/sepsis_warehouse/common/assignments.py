"""Parses command-line values of the form NAME=VALUE."""

from collections.abc import Iterable

from sepsis_warehouse.common.errors import SepsisError


def parse_assignments(assignments: Iterable[str], option: str, form: str = "NAME=VALUE") -> dict[str, str]:
    """Map each name to its value. `option` and `form` appear in error messages."""
    values: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise SepsisError(f"{option} takes {form}, not {assignment!r}.")
        if values.setdefault(name, value) != value:
            raise SepsisError(f"{option} gives {name} two values.")
    return values
