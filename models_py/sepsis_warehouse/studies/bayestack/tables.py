"""Tables 3, 4, 5 and 14, and missing rates: the base models, their hyperparameters and test performance."""

from pathlib import Path

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from sepsis_warehouse.common.progress import track
from sepsis_warehouse.modelling.data.splits import assign_patient_folds
from sepsis_warehouse.modelling.estimators.meta_learner import STACK, MetaLearner
from sepsis_warehouse.modelling.evaluation.bootstrap import Bootstrap, bootstrap_metrics
from sepsis_warehouse.modelling.metrics import measure
from sepsis_warehouse.modelling.recipes.paper import PUBLISHED_HYPERPARAMETERS, SEARCH_SPACES
from sepsis_warehouse.studies.bayestack.experiment import Experiment, get_model_outputs
from sepsis_warehouse.studies.bayestack.protocol import PUBLISHED

MODELS = ("forest", "xgboost", STACK)


def compare_classifier_pairs(experiment: Experiment) -> pd.DataFrame:
    """Table 3: each pair under a logistic meta-learner, cross-validated, with a threshold of 0.5."""
    data, stack = experiment.matched, experiment.create_small_stack()
    stack.set_params(
        members=[
            *stack.get_base_models().items(),
            ("logistic", LogisticRegression(max_iter=1000)),
            ("neighbours", KNeighborsClassifier()),
            ("naive_bayes", GaussianNB()),
        ]
    )
    rows = data.rows[~data.is_test]
    fold = assign_patient_folds(rows["patient_id"], rows["label"], stack.folds, experiment.seed)
    held_out = [rows.index[fold == number] for number in range(stack.folds)]

    def predict_out_of_fold() -> pd.DataFrame:
        parts = []
        for index in track(held_out, "Cross-validating five classifiers"):
            stack.fit_base_models(
                experiment.create_training_set(data, data.rows.index.isin(rows.index.difference(index)))
            )
            parts.append(stack.predict_base_models(data.features.loc[index]).set_axis(index))
        return pd.concat(parts)

    probabilities = experiment.checkpoints.get_or_compute("five classifiers", predict_out_of_fold)

    def score_pair(pair: list[str], index: pd.Index) -> dict[str, float]:
        training_index = rows.index.difference(index)
        meta_learner = MetaLearner(use_logits=stack.use_logits).fit(
            probabilities.loc[training_index, pair], rows.loc[training_index, "label"]
        )
        probability = meta_learner.add_stack_probability(probabilities.loc[index, pair])[STACK]
        return measure(rows.loc[index], probability, probability >= 0.5)

    table = []
    for pair, accuracy in PUBLISHED.read("table_3").itertuples(index=False):
        mean = pd.DataFrame(score_pair(pair.split(" + "), index) for index in held_out).mean()
        table.append((pair, mean["auroc"], mean["accuracy"], accuracy))
    return pd.DataFrame(table, columns=["classifiers", "auroc", "accuracy", "paper_accuracy"])


def tabulate_hyperparameters(experiment: Experiment) -> pd.DataFrame:
    """Table 4."""
    best = experiment.search.best_hyperparameters
    return pd.DataFrame(
        {
            "model": model,
            "parameter": axis.name,
            "range": f"{axis.low:g} to {axis.high:g}",
            "ours": f"{best[model][axis.name]:.3g}",
            "paper": f"{PUBLISHED_HYPERPARAMETERS[model][axis.name]:.3g}",
        }
        for model, space in SEARCH_SPACES.items()
        for axis in space
    )


def bootstrap_models(predictions: pd.DataFrame, seed: int) -> Bootstrap:
    return bootstrap_metrics(
        predictions, {name: get_model_outputs(predictions, name) for name in MODELS}, seed=seed
    )


def tabulate_performance(resampled: Bootstrap) -> pd.DataFrame:
    """Table 5. `p_against_stack` is from the paired bootstrap."""
    intervals = resampled.compute_intervals().set_index(["model", "metric"])
    p_values = resampled.compute_paired_tests(STACK).set_index(["against", "metric"])["p_value"]
    table = []
    for metric, *reported in PUBLISHED.read("table_5").itertuples(index=False):
        for model, paper in zip(MODELS, reported, strict=True):
            # The paper reports recall and sensitivity as separate metrics.
            key = (model, "sensitivity" if metric == "recall" else metric)
            table.append((metric, model, *intervals.loc[key], p_values.get(key), paper))
    return pd.DataFrame(table, columns=["metric", "model", "ours", "low", "high", "p_against_stack", "paper"])


def compare_published_methods(resampled: Bootstrap) -> pd.DataFrame:
    """Table 14."""
    metrics = ["auroc", "accuracy", "f_measure"]
    ours: dict[str, object] = {"method": "BayeStack", "figures_from": "measured here", "task": "concurrent"}
    ours |= {name: resampled.values[STACK][name] for name in metrics}
    published = PUBLISHED.read("table_14").assign(figures_from="the paper")
    return pd.concat([pd.DataFrame([ours]), published], ignore_index=True)


def compute_missing_rates(experiment: Experiment) -> pd.DataFrame:
    """Section 3.2.1, over the 34 measurements: in the 48 hours before matched rows, and in whole stays."""
    dataset, matched = experiment.dataset, experiment.matched_rows
    windowed = experiment.dictionary.dropna(subset="window_hours")
    variables = windowed["variable"].unique()
    template = Path(__file__).with_name("missing_rates.sql").read_text(encoding="utf-8")
    query = template.format(
        observations=dataset.get_relation("observations_hourly"),
        columns=", ".join(variables),
        variable_count=len(variables),
    )
    spans = {
        "in_48_hour_spans": matched[["stay_id"]].assign(
            first_hour=matched["hour"] - windowed["window_hours"].max(), last_hour=matched["hour"]
        ),
        "in_whole_stays": experiment.hourly_rows.groupby("stay_id", as_index=False)["hour"].agg(
            first_hour="min", last_hour="max"
        ),
    }
    rates = {}
    for name, bounds in spans.items():
        dataset.connection.register("spans", bounds.assign(span=range(len(bounds))))
        rates[name] = dataset.connection.sql(query).df().iloc[0]
    return pd.DataFrame(rates).join(PUBLISHED.read("section_3_2_1", "filling")).reset_index(names="filling")
