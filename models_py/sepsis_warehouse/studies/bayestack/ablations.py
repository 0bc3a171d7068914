"""Tables 6, 7 and 10: ablations of the stack, each refitted with the same hyperparameters."""

from typing import Any

import numpy as np
import pandas as pd
from imblearn.under_sampling import EditedNearestNeighbours

from sepsis_warehouse.modelling.data.dataset import concatenate_batches
from sepsis_warehouse.modelling.evaluation.bootstrap import bootstrap_metrics
from sepsis_warehouse.studies.bayestack.experiment import Experiment, get_model_outputs
from sepsis_warehouse.studies.bayestack.protocol import PUBLISHED


def predict_complete_stack(experiment: Experiment) -> pd.DataFrame:
    return experiment.fit_predict("complete", experiment.create_small_stack(), experiment.matched)


def get_resamplers(experiment: Experiment) -> dict[str, Any]:
    smote_enn = experiment.recipe.stack.resampler
    return {"none": None, "SMOTE": smote_enn.smote, "ENN": EditedNearestNeighbours(), "SMOTE-ENN": smote_enn}


def ablate_windows(experiment: Experiment) -> pd.DataFrame:
    """A single time point is the hour's own measurements; the 1 h window is the same hour after filling."""
    data = experiment.matched
    dictionary = _get_feature_dictionary(experiment)
    hours = dictionary["window_hours"].fillna(0)
    measured = list(dictionary.loc[hours > 0, "variable"].unique())
    unfilled = experiment.dataset.compute_feature_batches(
        "select * from observations semi join moments using (stay_id, hour)",
        measured,
        data.rows,
        experiment.dataset.variables,
    )
    features = {
        "single time point": data.features[hours.index[hours == 0]].join(
            concatenate_batches(unfilled, data.rows)
        ),
        "1 h": data.features[hours.index[hours <= 1]],
        "1 to 4 h": data.features[hours.index[hours <= 4]],
        "1 to 24 h": data.features[hours.index[hours <= 24]],
    }
    variants = {
        name: experiment.fit_predict(name, experiment.create_small_stack(), data.with_features(columns))
        for name, columns in features.items()
    }
    return _compare_variants(experiment, variants, PUBLISHED.read("table_6", "windows"))


def ablate_balancing(experiment: Experiment) -> pd.DataFrame:
    variants = {
        name: experiment.fit_predict(
            f"balancing by {name}",
            experiment.create_small_stack().set_params(resampler=resampler),
            experiment.matched,
        )
        for name, resampler in get_resamplers(experiment).items()
        if name != "SMOTE-ENN"
    }
    return _compare_variants(experiment, variants, PUBLISHED.read("table_7", "balancing"))


def ablate_variables(experiment: Experiment) -> pd.DataFrame:
    published = PUBLISHED.read("table_10", "left_out")
    data, variable = experiment.matched, _get_feature_dictionary(experiment)["variable"]
    variants = {
        name: experiment.fit_predict(
            f"without {name}",
            experiment.create_small_stack(),
            data.with_features(data.features[variable.index[variable != name]]),
        )
        for name in published.index.drop("nothing")
    }
    return _compare_variants(experiment, variants, published)


def _get_feature_dictionary(experiment: Experiment) -> pd.DataFrame:
    return experiment.dictionary.set_index("feature").loc[experiment.matched.features.columns]


def _compare_variants(
    experiment: Experiment, variants: dict[str, pd.DataFrame], published: pd.DataFrame
) -> pd.DataFrame:
    """Set our metrics beside `published`. Its one row that `variants` lacks is the complete stack."""
    (reference,) = set(published.index) - set(variants)
    variants = variants | {reference: predict_complete_stack(experiment)}
    models = {name: get_model_outputs(predictions) for name, predictions in variants.items()}
    resampled = bootstrap_metrics(variants[reference], models, seed=experiment.seed)
    auroc_tests = resampled.compute_paired_tests(reference).query("metric == 'auroc'").set_index("against")
    table = []
    for name in published.index:
        row = {published.index.name: name}
        for metric in published.columns:
            row |= {metric: resampled.values[name][metric], f"paper_{metric}": published.loc[name, metric]}
        change = [np.nan] * 3 if name == reference else -auroc_tests.loc[name, ["difference", "high", "low"]]
        table.append(row | dict(zip(["auroc_change", "low", "high"], change, strict=True)))
    return pd.DataFrame(table)
