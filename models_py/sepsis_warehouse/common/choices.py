"""Literal types for enumerated parameters. This module has no heavy imports, since the CLI needs it."""

from typing import Any, Literal, get_args

from sepsis_warehouse.common.errors import SepsisError

Only = Literal["labels"]
Task = Literal["early", "concurrent"]
Outcome = Literal["sepsis", "septic_shock"]
RecipeName = Literal["best", "paper"]


def check_choice(parameter: str, value: str, choices: Any) -> None:
    if value not in get_args(choices):
        raise SepsisError(f"Unknown {parameter} {value!r}. Choose from: {', '.join(get_args(choices))}.")
