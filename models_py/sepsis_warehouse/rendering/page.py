"""Renders Jinja templates that extend `page.html`, the frame of every page."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sepsis_warehouse.common.atomic_writes import write_atomically
from sepsis_warehouse.rendering.formats import FORMATS
from sepsis_warehouse.rendering.names import get_data_name, get_model_name
from sepsis_warehouse.rendering.tables import Table

TEMPLATES = Path(__file__).with_name("templates")


def render_page(template: Path, *, title: str, is_synthetic: bool, **context: Any) -> str:
    """Render a self-contained page. Values are escaped unless they are `Markup`.

    `{{ table }}` renders a `Table`, and `{{ figure(chart, heading, caption) }}` from parts.html a `Chart`.
    """

    def render_table(value: Any) -> Any:
        if not isinstance(value, Table):
            return value
        return Markup(environment.get_template("table.html").render(table=value))

    environment = Environment(
        loader=FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=render_table,
    )
    environment.globals["is_synthetic"] = is_synthetic
    environment.filters |= FORMATS | {"model_name": get_model_name, "data_name": get_data_name}
    environment.tests["missing"] = pd.isna
    return environment.get_template(template.name).render(title=title, **context)


def write_page(path: Path, html: str) -> None:
    """Write `html` atomically. A file name in it may hold surrogates, which UTF-8 cannot encode."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(html, encoding="utf-8", errors="replace")
