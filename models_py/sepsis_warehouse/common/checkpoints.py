"""Caches the completed steps of a long job, so that the same command resumes after an interruption."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from sepsis_warehouse.common.atomic_writes import write_atomically


class CheckpointCache:
    """Tables in `directory`, keyed by all `inputs` that they depend on: data, SQL, options and seed."""

    def __init__(self, directory: Path, *inputs: object) -> None:
        self.directory = directory / hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]

    def create_child(self, *inputs: object) -> CheckpointCache:
        """Return a cache for tables that also depend on `inputs`."""
        return CheckpointCache(self.directory, *inputs)

    def get_or_compute(self, name: str, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        path = self.directory / f"{quote(name, safe='')}.parquet"
        if not path.exists():
            table = compute()
            with write_atomically(path) as temporary_path:
                table.to_parquet(temporary_path)
        return pd.read_parquet(path)
