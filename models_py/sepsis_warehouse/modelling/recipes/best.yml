# The default recipe's hyperparameters, by task and base model.
# The early task has about ten positive rows per case, weighted tenfold; the concurrent task has one.
early:
  forest: {n_estimators: 60, max_features: 0.07, max_samples: 0.015, min_samples_leaf: 10, class_weight: {0: 1, 1: 10}}
  xgboost:
    {n_estimators: 400, learning_rate: 0.06, max_depth: 4, subsample: 0.5, min_child_weight: 250, reg_lambda: 600, scale_pos_weight: 10}
  network: {draws: 25, weight_decay: 1.0, steps: 120}
concurrent:
  forest: {n_estimators: 100, max_features: 0.1, max_samples: 1.0, min_samples_leaf: 4}
  xgboost: {n_estimators: 800, learning_rate: 0.02, max_depth: 5, min_child_weight: 3, reg_lambda: 10}
  network: {draws: 100}
