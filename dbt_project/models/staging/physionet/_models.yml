models:
  - name: stg_physionet_records
    description: One row per row of the hourly files, under the dictionary's variable names and not yet cleaned.
