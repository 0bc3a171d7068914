"""Reads a paper's values, and sets them beside ours in columns named `paper_*`."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sepsis_warehouse.rendering.formats import Format, format_decimal
from sepsis_warehouse.rendering.tables import Column


@dataclass(frozen=True)
class PublishedTables:
    """The CSV files in a study's `published` directory."""

    directory: Path

    def read(self, name: str, *index_columns: str) -> pd.DataFrame:
        return pd.read_csv(self.directory / f"{name}.csv", index_col=list(index_columns) or None)

    def join(self, table: pd.DataFrame, name: str, *keys: str) -> pd.DataFrame:
        """Add the columns of the published table `name` to `table`, matching rows on `keys`."""
        return table.join(self.read(name, *keys).add_prefix("paper_"), on=list(keys))


def create_paper_columns(
    key: str,
    heading: str,
    format: Format = format_decimal,
    interval: tuple[str, str] | None = None,
    paper_format: Format | None = None,
) -> list[Column]:
    """Return a page table's columns for our value, `key`, and the paper's, `paper_KEY`."""
    return [
        Column(key, f"{heading}, ours", format, interval),
        Column(f"paper_{key}", f"{heading}, paper", paper_format or format, is_quoted=True),
    ]
