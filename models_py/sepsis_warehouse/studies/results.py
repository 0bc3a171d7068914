"""The result that every paper study returns and writes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class StudyResult:
    """The result of a `run_study`.

    Attributes
    ----------
    path : Path
        The output directory.
    manifest : dict
        The data and options that the study used, as in the directory's JSON file.
    tables : dict of str to DataFrame
        The table of each CSV file, by file stem. The paper's values are in columns named `paper*`.
    """

    path: Path
    manifest: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    def write(
        self,
        directory: Path,
        page: str,
        metadata_file: str,
        metadata: dict[str, Any],
        marker_columns: dict[str, Any],
        float_format: str | None = None,
    ) -> None:
        """Write report.html, `metadata` as JSON, and each table with `marker_columns` appended."""
        for name, table in self.tables.items():
            table.assign(**marker_columns).to_csv(
                directory / f"{name}.csv", index=False, float_format=float_format
            )
        (directory / metadata_file).write_text(json.dumps(metadata, indent=2) + "\n", encoding="utf-8")
        (directory / "report.html").write_text(page, encoding="utf-8")
