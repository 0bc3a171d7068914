"""Global and local explanations of a run, as tables. docs/explanations.md has the methods."""

from sepsis_warehouse.explain.explainer import explain_records, explain_stay, open_explainer
from sepsis_warehouse.explain.model import ModelExplanation, explain_model
from sepsis_warehouse.explain.stay import StayExplanation, select_example_stays

__all__ = [
    "ModelExplanation",
    "StayExplanation",
    "explain_model",
    "explain_records",
    "explain_stay",
    "open_explainer",
    "select_example_stays",
]
