models:
  - name: int_file_candidates
    description: One row per stay of the hourly files and rule for episodes, for int_candidates.
  - name: int_file_labels
    description: One row per stay and hour of the hourly files, with its SepsisLabel.
  - name: int_file_observations
    description: One row per stay and hour of the hourly files, with its cleaned values under the stay's key.
  - name: int_file_stays
    description: One row per stay of the hourly files, with its key.
