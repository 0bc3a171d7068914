"""The methods paragraph and its references, from the options that built each database."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml
from jinja2 import Environment, StrictUndefined

import sepsis_warehouse
from sepsis_warehouse.cohort.databases import Database
from sepsis_warehouse.cohort.results import CohortStudy
from sepsis_warehouse.common.resources import read_project_variables
from sepsis_warehouse.rendering.formats import format_count, format_list

_DIRECTORY = Path(__file__).parent


@dataclass(frozen=True)
class Methods:
    paragraphs: list[str]
    references: list[str]

    def to_text(self) -> str:
        numbered = [f"{number}. {reference}" for number, reference in enumerate(self.references, 1)]
        return "\n\n".join([*self.paragraphs, "References", "\n".join(numbered)]) + "\n"


def render_methods(study: CohortStudy) -> Methods:
    references = yaml.safe_load((_DIRECTORY / "references.yml").read_bytes())
    citation_numbers: dict[str, int] = {}

    def cite(*keys: str) -> str:
        return (
            f"[{', '.join(str(citation_numbers.setdefault(key, len(citation_numbers) + 1)) for key in keys)}]"
        )

    databases_by_options: dict[str, list[Database]] = {}
    for database in study.databases:
        databases_by_options.setdefault(str(_get_label_options(database)), []).append(database)
    # This is plain text, which the page escapes.
    environment = Environment(undefined=StrictUndefined)
    environment.filters |= {"count": format_count, "listing": format_list}
    text = environment.from_string((_DIRECTORY / "methods.jinja").read_text(encoding="utf-8")).render(
        study=study,
        steps=[step | {"step": " ".join(step["step"].split())} for step in study.flow.to_dict("records")],
        database_groups=list(databases_by_options.values()),
        version=sepsis_warehouse.__version__,
        references=references,
        cite=cite,
    )
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n¶\n")]
    return Methods(paragraphs, [references[key] for key in citation_numbers])


def tabulate_options(databases: list[Database]) -> pd.DataFrame:
    """Return each option's description, and its value in one column per release."""
    declared = read_project_variables()["sepsis_options"]
    values = pd.DataFrame({database.release: _get_label_options(database) for database in databases})
    descriptions = pd.Series(
        {name: option["description"] for name, option in declared.items()}, name="meaning"
    )
    return pd.concat([descriptions, values], axis=1, join="inner").reset_index(names="option")


def _get_label_options(database: Database) -> dict[str, str]:
    # The exclude_ options define the prediction cohort, which a cohort study does not use.
    return {name: value for name, value in database.options.items() if not name.startswith("exclude_")}
