"""One prediction as a sum of contributions: the break-down method (Gosiewska and Biecek 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from sepsis_warehouse.explain.variables import Variable
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.stack import Stack

_PAIR_CANDIDATE_COUNT = 7
# An interaction below this fraction of the largest main effect is not reported.
_MIN_INTERACTION_FRACTION = 0.1
# Each impact's minimum fraction of the sum of a model's absolute contributions.
_IMPACTS = {"high": 0.15, "medium": 0.05, "low": 0.0}

# The indices of the variables that are fixed to the explained row's values.
Coalition = frozenset[int]


@dataclass(frozen=True)
class BreakDown:
    """For each model, `baseline` plus its column of `steps` adds up to `probability`.

    `steps` has `variable`, `label`, `value`, `unit`, `is_interaction` and one column for each model, in
    the order in which the variables were fixed.
    """

    baseline: pd.Series
    probability: pd.Series
    steps: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """One row per step and model, with its `contribution` and `impact`."""
        models = list(self.baseline.index)
        attributes = list(self.steps.columns.drop(models))
        table = (
            self.steps.rename_axis("step")
            .reset_index()
            .melt(["step", *attributes], models, "model", "contribution")
        )
        magnitude = table["contribution"].abs()
        fraction = (magnitude / magnitude.groupby(table["model"]).transform("sum")).fillna(0)
        impact = np.select([fraction >= minimum for minimum in _IMPACTS.values()], list(_IMPACTS), "")
        return table.assign(impact=impact)

    def compute_concentration(self, thresholds: Sequence[float] = (0.1, 0.01, 0.001)) -> pd.DataFrame:
        """For each model and threshold, how many `contributions` exceed it and their `mean_magnitude`."""
        magnitudes = self.steps[self.baseline.index].abs()
        rows = [
            (model, threshold, int((magnitude > threshold).sum()), magnitude[magnitude > threshold].mean())
            for threshold in thresholds
            for model, magnitude in magnitudes.items()
        ]
        return pd.DataFrame(rows, columns=["model", "threshold", "contributions", "mean_magnitude"])


class _ExpectationCache:
    """Each model's mean probability over the background rows, by coalition."""

    def __init__(
        self, stack: Stack, row: np.ndarray, background: np.ndarray, variables: Sequence[Variable]
    ) -> None:
        self.stack, self.row, self.background, self.variables = stack, row, background, variables
        self.means: dict[Coalition, pd.Series] = {}

    def compute(self, coalitions: Sequence[Coalition]) -> None:
        """Score the uncached `coalitions` in one batch, because per-call overhead dominates."""
        missing = [coalition for coalition in dict.fromkeys(coalitions) if coalition not in self.means]
        if not missing:
            return
        rows = np.tile(self.background, (len(missing), 1, 1))
        for block, coalition in zip(rows, missing, strict=True):
            columns = [column for index in coalition for column in self.variables[index].columns]
            block[:, columns] = self.row[columns]
        scores = self.stack.meta_learner_.add_stack_probability(
            self.stack.predict_base_models(rows.reshape(-1, len(self.row)))
        )
        means = scores.groupby(np.arange(len(scores)) // len(self.background)).mean()
        self.means |= {missing[index]: means.iloc[index] for index in range(len(missing))}

    def get_effect(self, *added: int, base: Coalition = frozenset()) -> pd.Series:
        return self.means[base.union(added)] - self.means[base]

    def get_interaction(self, first: int, second: int, base: Coalition = frozenset()) -> pd.Series:
        return self.get_effect(second, base=base | {first}) - self.get_effect(second, base=base)


def compute_break_down(
    stack: Stack, row: np.ndarray, background: np.ndarray, variables: Sequence[Variable]
) -> BreakDown:
    """Move from `background` to `row` by fixing one variable at a time, largest effect first.

    Two interacting variables are fixed together, and reported as two main effects and an interaction.
    All models use the stack's order, so that their contributions are comparable.
    """
    cache = _ExpectationCache(stack, row, background, variables)
    groups, coalitions = _order_variables(cache), [Coalition()]
    for group in groups:
        coalitions.append(coalitions[-1].union(group))
    stages = list(zip(coalitions, groups, strict=False))
    cache.compute(coalitions + [coalition | {index} for coalition, group in stages for index in group])

    steps = []
    for coalition, group in stages:
        for index in group:
            effect, value = cache.get_effect(index, base=coalition), variables[index].get_value(row)
            steps.append({**variables[index].describe(), "value": value, "is_interaction": False, **effect})
        if len(group) == 2:
            first, second = (variables[index] for index in group)
            pair = {"variable": f"{first.name}:{second.name}", "label": f"{first.label} × {second.label}"}
            interaction = cache.get_interaction(group[0], group[1], coalition)
            steps.append({**pair, "unit": "", "value": np.nan, "is_interaction": True, **interaction})
    return BreakDown(cache.means[coalitions[0]], cache.means[coalitions[-1]], pd.DataFrame(steps))


def _order_variables(cache: _ExpectationCache) -> list[tuple[int, ...]]:
    """Order the variables and interacting pairs by the magnitude of their effect on the stack."""
    all_variables = Coalition(range(len(cache.variables)))
    singletons = [Coalition({index}) for index in all_variables]
    complements = [all_variables - singleton for singleton in singletons]
    cache.compute([Coalition(), all_variables, *singletons, *complements])
    main_effects = {index: abs(cache.get_effect(index)[STACK]) for index in sorted(all_variables)}
    # A variable that acts only through another has no effect when it is fixed first, but has when last.
    max_effects = {
        index: max(magnitude, abs(cache.get_effect(index, base=all_variables - {index})[STACK]))
        for index, magnitude in main_effects.items()
    }
    candidates = sorted(max_effects, key=max_effects.__getitem__, reverse=True)[:_PAIR_CANDIDATE_COUNT]
    pairs = list(combinations(candidates, 2))
    cache.compute([Coalition(pair) for pair in pairs])
    interactions = {pair: abs(cache.get_interaction(*pair)[STACK]) for pair in pairs}

    magnitudes: dict[tuple[int, ...], float] = {(index,): effect for index, effect in main_effects.items()}
    min_interaction = _MIN_INTERACTION_FRACTION * max(main_effects.values())
    for first, second in sorted(pairs, key=interactions.__getitem__, reverse=True):
        minimum = max(min(main_effects[first], main_effects[second]), min_interaction)
        if interactions[first, second] > minimum and (first,) in magnitudes and (second,) in magnitudes:
            main_effect = max(magnitudes.pop((first,)), magnitudes.pop((second,)))
            magnitudes[first, second] = max(main_effect, interactions[first, second])
    return sorted(magnitudes, key=magnitudes.__getitem__, reverse=True)
