"""Reads the generator's lookup tables. MIMIC-III's columns and item ids are from Johnson et al. (2016).

They are independent of the project's dictionary, so that synthetic data test that dictionary.
"""

from pathlib import Path
from typing import Any

import pandas as pd


def read_lookup(name: str) -> list[Any]:
    """Return the rows of lookups/`name`.csv as named tuples, with None for an empty cell."""
    table = pd.read_csv(Path(__file__).with_name("lookups") / f"{name}.csv")
    return list(table.astype(object).where(table.notna(), None).itertuples(index=False))
