models:
  - name: int_candidates
    description: One row per stay that prediction models may use and rule for episodes, across all sources.
  - name: int_derived_variables
    description: One row per stay and hour, with the scores and other derived variables that features summarise.
  - name: int_matched_hours
    description: One row per case at its onset and per control matched to it, under each rule for episodes.
  - name: int_observations
    description: One row per stay and hour of every source, with the variables from which all features are computed.
  - name: int_prediction_times
    description: One row per stay and hour for which features are computed.
  - name: int_spaced_hours
    description: One row per stay and hour within the windows of a prediction time, with rounded values and each window's row count.
