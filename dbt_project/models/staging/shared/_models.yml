models:
  - name: stg_input_rows
    description: One row per source, input table, action and reason, with the count of input rows, for data_quality.
