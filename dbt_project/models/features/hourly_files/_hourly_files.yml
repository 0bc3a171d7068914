models:
  - name: physionet_stays
    description: One row per challenge file.
    config: {schema: physionet, contract: {enforced: true}, persist_docs: {relation: true, columns: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_id]}}
      - expression_is_true: {name: files_with_sepsis_have_an_onset, arguments: {condition: "coalesce(is_sepsis, false) = (onset_hour is not null)"}}
    columns:
      - {name: stay_id, data_type: varchar, description: The challenge file's stem.}
      - {name: hospital, data_type: varchar, description: "A or B in the challenge, else the file's own, or unknown."}
      - {name: age_years, data_type: double, description: Age (years). The challenge writes 100 for everyone over 89.}
      - {name: is_male, data_type: boolean, description: Whether the patient is male.}
      - {name: first_hour, data_type: integer, description: The first ICULOS on record (h).}
      - {name: last_hour, data_type: integer, description: The last ICULOS on record (h).}
      - {name: recorded_hours, data_type: bigint, description: Rows in the file (h).}
      - name: is_sepsis
        data_type: boolean
        description: Whether SepsisLabel is ever 1. NULL if the file has no labels.
      - {name: onset_hour, data_type: integer, description: The first positive hour plus 6 (h). NULL without sepsis.}
      - name: is_onset_known
        data_type: boolean
        description: False without sepsis, and where the first row is already positive, as onset may then be earlier.

  - name: physionet_observations_hourly
    description: >
      One row per row of the files, with a column for each variable of the dictionary. Implausible values are
      NULL, and FiO2 is a fraction.
    config: {schema: physionet, contract: {enforced: true}, persist_docs: {relation: true, columns: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_id, hour]}}
      - relationships: {arguments: {column_name: stay_id, to: "ref('physionet_stays')", field: stay_id}}
    columns:
      - {name: stay_id, data_type: varchar, description: The challenge file's stem.}
      - {name: hour, data_type: integer, description: "Time in the ICU, the file's ICULOS (h)."}

  - name: physionet_data_quality
    description: >
      One row per variable and fate of its values. A variable's rows add up to its values in the files.
    config: {schema: physionet, contract: {enforced: true}, persist_docs: {relation: true, columns: true}}
    data_tests:
      - grain: {arguments: {columns: [variable, action]}}
    columns:
      - {name: variable, data_type: varchar, description: The dictionary's name.}
      - {name: action, data_type: varchar, description: "kept, converted or dropped."}
      - {name: reason, data_type: varchar, description: "Why, in words."}
      - {name: value_count, data_type: bigint, description: How many values met this fate (count).}
