"""Predictions for rows that a model was not trained on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sepsis_warehouse.modelling.estimators.meta_learner import STACK, MetaLearner
from sepsis_warehouse.modelling.evaluation.truncation_bias import ChallengeScore, is_truncated


@dataclass(frozen=True)
class HeldOut:
    """One column of scores and of alerts for each model.

    Where there is a challenge score, `rows` has it as `challenge_probability` and `challenge_alert`.
    """

    rows: pd.DataFrame
    scores: pd.DataFrame
    alerts: pd.DataFrame

    @classmethod
    def from_base_models(
        cls,
        rows: pd.DataFrame,
        base_scores: pd.DataFrame,
        meta_learner: MetaLearner,
        challenge: ChallengeScore | None,
    ) -> Self:
        scores = meta_learner.add_stack_probability(base_scores)
        if challenge and is_truncated(rows).all():
            risk, alert = challenge.predict(scores[STACK], rows["hour"])
            rows = rows.assign(challenge_probability=risk, challenge_alert=alert)
        return cls(rows, scores, meta_learner.predict_alerts(scores))

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        frames = zip(*((part.rows, part.scores, part.alerts) for part in parts), strict=True)
        return cls(*(pd.concat(frame).sort_index() for frame in frames))

    def get_outputs(self) -> dict[str, tuple[pd.Series, pd.Series]]:
        return {str(name): (self.scores[name], self.alerts[name]) for name in self.alerts}

    def to_predictions(self) -> pd.DataFrame:
        """The rows with each model's probability and the stack's `alert`."""
        return self.rows.join(self.scores).assign(alert=self.alerts[STACK]).reset_index(drop=True)
