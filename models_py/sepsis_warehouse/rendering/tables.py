"""DataFrames as page tables with a CSV download. templates/table.html has their markup."""

import codecs
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import duckdb
import pandas as pd
from markupsafe import Markup

from sepsis_warehouse.common.csv_export import write_csv
from sepsis_warehouse.rendering.downloads import render_download_links
from sepsis_warehouse.rendering.formats import UNDEFINED, Format, format_text


@dataclass(frozen=True)
class Column:
    """`interval` has the keys of the lower and upper bounds, and `shade` draws the value behind its text.

    `is_quoted` marks values that come from a publication.
    """

    key: str
    heading: str
    format: Format = format_text
    interval: tuple[str, str] | None = None
    shade: Literal["bar", "heat"] | None = None
    is_quoted: bool = False

    @property
    def css_class(self) -> str:
        alignment = "text" if self.format is format_text else "number"
        return " ".join(filter(None, [alignment, self.shade, "quoted" * self.is_quoted]))


@dataclass(frozen=True)
class Table:
    """A template renders it with `{{ table }}`. The first column heads rows, and `name` names the CSV."""

    frame: pd.DataFrame
    columns: Sequence[Column]
    name: str = "table"
    caption: str = ""
    highlight: Callable[[dict[Any, Any]], bool] = lambda row: False

    def compute_shade_scales(self) -> dict[str, float]:
        """The largest absolute value of each shaded column."""
        keys = [column.key for column in self.columns if column.shade]
        return {key: self.frame[key].astype(float).abs().max() for key in keys}

    def render_download_link(self, is_synthetic: bool) -> Markup:
        return render_download_links(self.name, {"csv": self.to_csv(is_synthetic)}, is_synthetic)

    def to_csv(self, is_synthetic: bool) -> bytes:
        """Export the cells as displayed, with each bound of an interval in its own column."""
        series = []
        for column in self.columns:
            bounds = zip(column.interval or (), (", low", ", high"), strict=False)
            for key, suffix in [(column.key, ""), *bounds]:
                cells = [_format_csv_cell(column.format(value)) for value in self.frame[key]]
                series.append(pd.Series(cells, name=column.heading + suffix, dtype="str"))
        frame, file = pd.concat(series, axis=1), io.BytesIO()
        write_csv(duckdb.from_df(frame.assign(Data="synthetic") if is_synthetic else frame), file)
        # Without the byte order mark, Excel misreads units such as µg.
        return codecs.BOM_UTF8 + file.getvalue()


def _format_csv_cell(cell: str) -> str | None:
    if isinstance(cell, Markup):
        return cell.striptags()
    if re.fullmatch(r"[+−]?[\d,.]+%?", cell):
        return cell.replace("−", "-").replace(",", "")
    return None if cell == UNDEFINED else cell
