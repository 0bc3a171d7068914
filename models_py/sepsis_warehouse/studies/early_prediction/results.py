"""The result of the study, and its summary for a terminal."""

import pandas as pd

from sepsis_warehouse.runs.label_definitions import format_no_cultures_note
from sepsis_warehouse.studies.early_prediction.protocol import (
    LOOK_BACK_TABLES,
    MAIN_WINDOW,
    PAPER_BEST_MODEL,
    PAPER_CASES,
    PAPER_CONTROLS,
)
from sepsis_warehouse.studies.early_prediction.tables import find_best_model
from sepsis_warehouse.studies.results import StudyResult

_MIN_TEST_CASE_COUNT = 30


class EarlyPredictionStudy(StudyResult):
    """A `StudyResult` whose `manifest` is manifest.json."""

    @property
    def grid(self) -> pd.DataFrame:
        """Tables 7 to 9 as one."""
        return pd.concat([self.tables[f"table_{n}"] for n in LOOK_BACK_TABLES.values()], ignore_index=True)

    @property
    def best_model(self) -> str:
        return find_best_model(self.tables["table_6"])

    @property
    def notes(self) -> list[str]:
        """The limitations of a comparison with the paper."""
        data, options = self.manifest["data"], self.manifest["options"]
        main = self.tables["samples"].iloc[0]
        usable, sampled = (
            main[f"{stage}_cases"] + main[f"{stage}_controls"] for stage in ("usable", "sampled")
        )
        notes = []
        if data["is_synthetic"]:
            notes.append("The patients are synthetic, so these figures say nothing about real ones.")
        if data["is_synthetic"] or data["release"] != "mimic3":
            notes.append(
                "The paper's figures (XGBoost, AUROC 0.919) come from other data, the full MIMIC-III, "
                "and are not confirmed here."
            )
        else:
            notes.append(
                "The cohort follows the paper's text, but the paper does not say how it chose its controls. "
                "So the patients are not identical."
            )
        if not options["has_paper_sizes"]:
            notes.append("This run's numbers of rows, folds or trees are not the paper's.")
        notes.append(
            f"Every look-back and horizon uses the same {main['sampled_cases']:,} cases and "
            f"{main['sampled_controls']:,} controls"
            f"{f', drawn at random from {usable:,} usable rows' if sampled < usable else ''}. "
            f"The paper has {PAPER_CASES:,} and {PAPER_CONTROLS:,}."
        )
        if data["lacking"]:
            notes.append(f"These data lack: {', '.join(data['lacking'])}.")
        if not data["has_whole_stays"]:
            notes.append(
                "SOFA and qSOFA are partial, since hourly files have no Glasgow Coma Scale, PaO2, "
                "ventilation, vasopressors or urine. Their onsets come with the data, so the paper's rule of "
                "counting only a stay's first suspected infection cannot be applied."
            )
        elif "Elixhauser index" not in data["lacking"]:
            notes.append(
                "The Elixhauser index comes from discharge codes. It is here because the paper uses it, and "
                "would not be known at the bedside."
            )
        if without_cultures := format_no_cultures_note(
            {"this study": {"source": options["source"], "data": data}}
        ):
            notes.append(without_cultures)
        if main["test_cases"] < _MIN_TEST_CASE_COUNT:
            notes.append(
                f"With only {main['test_cases']} test cases, the ranking of the models is very uncertain."
            )
        if data["changed_options"]:
            changed = ", ".join(f"{name}={value}" for name, value in data["changed_options"].items())
            notes.append(f"The warehouse was built with non-default options: {changed}.")
        return notes

    @property
    def summary(self) -> dict[str, pd.DataFrame]:
        """The main tables, by title."""
        prefix = "SYNTHETIC DATA. " if self.manifest["data"]["is_synthetic"] else ""
        auroc = ["auroc", "auroc_low", "auroc_high"]
        leading = self.grid[self.grid["model"].isin([PAPER_BEST_MODEL, self.best_model])]
        return {
            f"{prefix}Test patients. The best in cross-validation here is {self.best_model}, and the paper's "
            f"best was {PAPER_BEST_MODEL}": leading[["model", *MAIN_WINDOW._fields, *auroc, "paper_auroc"]],
            f"{prefix}Models and bedside scores on the test patients, {MAIN_WINDOW}": self.tables[
                "comparison"
            ][["model", *auroc, "accuracy", "recall", "f1"]],
            "Notes": pd.DataFrame({"note": self.notes}),
        }
