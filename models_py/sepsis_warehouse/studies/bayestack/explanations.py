"""Tables 8, 9, 11 and 12, and importance by window, for the stack trained on every hour.

The paper's leading variable is time since ICU admission, which matched controls would remove by design.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sepsis_warehouse.common.progress import track
from sepsis_warehouse.explain.breakdown import compute_break_down
from sepsis_warehouse.explain.model import FULL_SIZES, sample_rows
from sepsis_warehouse.explain.partial_dependence import (
    DependenceCurve,
    compute_dependence_curves,
    compute_profiles,
    summarize_profiles,
    tabulate_dependence,
)
from sepsis_warehouse.explain.permutation_importance import compute_permutation_importance
from sepsis_warehouse.explain.perturbation import PerturbationScorer
from sepsis_warehouse.explain.thresholds import NONE_FOUND, find_thresholds
from sepsis_warehouse.explain.variables import Variable, group_by_variable
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.studies.bayestack.experiment import Experiment
from sepsis_warehouse.studies.bayestack.protocol import PUBLISHED

_BASE_MODELS = ["forest", "xgboost"]
_BACKGROUND_ROWS = 50
_SHORT_WINDOWS, _LONG_WINDOWS = "1 to 4 h", "24 to 48 h"


@dataclass(frozen=True)
class StackExplainer:
    experiment: Experiment

    def compute_tables(self) -> dict[str, pd.DataFrame]:
        methods = {
            "importance_by_window": self.compute_window_importance,
            "table_8_profiles": self.tabulate_profiles,
            "table_9_thresholds": self.tabulate_thresholds,
            "table_11_agreement": self.tabulate_agreement,
            "table_12_contributions": self.tabulate_contributions,
        }
        return {
            name: self.experiment.checkpoints.get_or_compute(name, method) for name, method in methods.items()
        }

    @cached_property
    def variables(self) -> dict[str, Variable]:
        features = list(self.experiment.every_hour.features.columns)
        return {
            variable.name: variable for variable in group_by_variable(self.experiment.dictionary, features)
        }

    @cached_property
    def sample(self) -> tuple[pd.DataFrame, np.ndarray]:
        """Test rows sampled as for a run's report, and the indices of the simple random sample among them."""
        data = self.experiment.every_hour
        return sample_rows(data.rows[data.is_test].reset_index(names="row"), FULL_SIZES, self.experiment.seed)

    @cached_property
    def scorer(self) -> PerturbationScorer:
        features = self.experiment.every_hour.features.loc[self.sample[0]["row"]]
        return PerturbationScorer(self.experiment.hourly_stack, features)

    @cached_property
    def curves(self) -> list[DependenceCurve]:
        """Partial dependence on the paper's variables, except those that feature selection dropped."""
        rows, random_indices = self.sample
        requested = [self.variables[name] for name in PUBLISHED.read("table_8")["variable"]]
        return compute_dependence_curves(
            self.scorer, requested, patients=rows["patient_id"], row_indices=random_indices
        )

    def _describe_variables(self, table: pd.DataFrame) -> pd.DataFrame:
        """Replace the index of `table`, a variable name, with the columns that describe the variable."""
        names = pd.DataFrame(variable.describe() for variable in self.variables.values())
        return table.reset_index(names="variable").merge(names, on="variable")[[*names, *table]]

    def compute_window_importance(self) -> pd.DataFrame:
        """Each variable's fraction of the selecting forest's impurity decrease, per window."""
        experiment = self.experiment
        features = experiment.dictionary.set_index("feature").loc[experiment.every_hour.features.columns]
        features["share"] = experiment.hourly_stack.preprocessor_["select"].importances_
        gains = features.pivot_table(index="variable", columns="window_hours", values="share", aggfunc="sum")
        gains = gains.loc[gains.sum(axis=1).sort_values(ascending=False, kind="stable").index]
        short, long = gains[[1, 2, 4]].mean(axis=1), gains[[24, 48]].mean(axis=1)
        table = gains.rename(columns=lambda hours: f"share_{hours}h").rename_axis(columns=None)
        leading = pd.Series(np.where(short > long, _SHORT_WINDOWS, _LONG_WINDOWS), gains.index)
        published = PUBLISHED.read("section_3_3_1", "variable")
        return self._describe_variables(table.assign(ours=leading.where(short != long)).join(published))

    def tabulate_profiles(self) -> pd.DataFrame:
        profiles = compute_profiles(tabulate_dependence(self.curves)).set_index("variable")
        ours = pd.concat(
            [profiles[profiles["model"] == model].add_prefix(f"{model}_") for model in _BASE_MODELS], axis=1
        )
        # Without the paper's two rows for the complements of the care units' one-hot columns.
        paper = PUBLISHED.read("table_8", "variable")
        ours = ours.rename(columns={"forest_agreement": "agreement"})[paper.columns]
        return self._describe_variables(ours.reindex(paper.index).join(paper.add_prefix("paper_")))

    def tabulate_thresholds(self) -> pd.DataFrame:
        rows, seed = self.sample[0], self.experiment.seed
        paper = PUBLISHED.read("table_9", "variable").add_prefix("paper_")
        groups = {name: self.variables[name].columns for name in paper.index}
        importance = compute_permutation_importance(
            self.scorer, rows["label"], groups, patients=rows["patient_id"], seed=seed
        )
        important = importance.loc[(importance["model"] == STACK) & (importance["low"] > 0), "group"]
        ours = find_thresholds(self.curves, set(important), _BASE_MODELS, seed=seed).set_index("variable")
        table = paper.join(
            ours[["direction", "threshold", "low", "high", "risk_ratio", "priority", "reason"]]
        )
        table.loc[table["priority"].isna(), ["priority", "reason"]] = [NONE_FOUND, "it has no curve"]
        return self._describe_variables(table)

    def tabulate_agreement(self) -> pd.DataFrame:
        ours = summarize_profiles(compute_profiles(tabulate_dependence(self.curves))).set_index("model")
        table = PUBLISHED.read("table_11")
        keys = zip(table["measure"], table["model"].replace("both", STACK), strict=True)
        table.insert(2, "ours", [ours[measure].get(model) for measure, model in keys])
        return table

    def tabulate_contributions(self) -> pd.DataFrame:
        """The paper's patient cannot be identified, so average over the cases with the highest risk."""
        (rows, random_indices), scorer = self.sample, self.scorer
        septic = rows.assign(risk=scorer.unperturbed[STACK]).query("label == 1")
        cases = septic.sort_values("risk", ascending=False, kind="stable").drop_duplicates("patient_id")
        background = scorer.features[random_indices[:_BACKGROUND_ROWS]]
        variables = list(self.variables.values())
        steps = pd.concat(
            compute_break_down(scorer.stack, scorer.features[row], background, variables).steps
            for row in track(cases.index[: self.experiment.budget.explained_cases], "Explaining cases")
        )
        main_effects = steps[~steps["is_interaction"]].set_index("variable")[_BASE_MODELS]
        magnitudes = main_effects.abs().groupby("variable").mean()
        ranks = magnitudes.rank(ascending=False, method="min").astype(int).add_suffix("_rank")
        paper = PUBLISHED.read("table_12", "variable").add_prefix("paper_")
        table = magnitudes.join(ranks).join(paper).sort_values("forest_rank", kind="stable")
        is_listed = (table["forest_rank"] <= len(paper)) | table.index.isin(paper.index)
        return self._describe_variables(table[is_listed])
