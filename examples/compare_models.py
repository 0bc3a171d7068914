"""From raw files to a comparison of two models, on synthetic patients. It takes about a minute.

    python examples/compare_models.py [OUTPUT_DIRECTORY]

For real figures, give `build` the challenge's files or a MIMIC directory instead.
"""

import sys
from pathlib import Path

from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sepsis_warehouse as sw

output_directory = Path(sys.argv[1] if len(sys.argv) > 1 else "sepsis-example")
db = output_directory / "warehouse.duckdb"

# %% Raw files become a warehouse of labels and features.
raw = sw.generate(output_directory / "raw", challenge_stays=600)
sw.build(db, physionet=raw.physionet_dir)

# %% A logistic regression on the vital signs, with a search for its penalty.
linear = sw.train(
    output_directory / "linear",
    db,
    recipe=sw.recipe_of(
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)),
        search={"logisticregression__C": (0.0001, 1.0, "log-uniform")},
    ),
    features=["heart_rate_*", "temperature_*", "respiratory_rate_*"],
    trials=6,
    alert_share=0.1,
    across_hospitals=False,
)
print(linear)

# %% Trees on every feature. The same seed gives both runs the same test patients.
trees = sw.train(
    output_directory / "trees",
    db,
    recipe=ExtraTreesClassifier(50, min_samples_leaf=20),
    alert_share=0.1,
    across_hospitals=False,
)
print(trees)

# %% Is the difference more than chance?
print(sw.compare(linear, trees, out=output_directory / "comparison.html"))

# %% Why does one patient have their risk?
print(sw.explain_records(trees, min(raw.physionet_dir.rglob("*.psv"))))
