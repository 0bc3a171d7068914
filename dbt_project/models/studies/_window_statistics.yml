models:
  - name: window_statistics
    description: >
      One row per stay and hour: the BayeStack paper's features, from values filled forwards and backwards
      within the 48 hours up to it. A view, as it is too wide to store, so filter on stay_id.
    config: {schema: marts, materialized: recorded_view, contract: {enforced: true}, meta: {filters_by_stay: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, hour]}}
    columns:
      - {name: stay_key, data_type: bigint, description: The ICU stay.}
      - {name: hour, data_type: integer, description: Time in the ICU (h).}

  - name: window_dictionary
    description: One row per feature of window_statistics.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [feature]}}
    columns:
      - {name: feature, data_type: varchar, description: The column's name.}
      - {name: label, data_type: varchar, description: "What the feature is, in clinical words."}
      - {name: unit, data_type: varchar, description: "The feature's unit, if it has one."}
      - {name: variable, data_type: varchar, description: The variable that it describes.}
      - {name: variable_label, data_type: varchar, description: "That variable's name, in clinical words."}
      - {name: variable_unit, data_type: varchar, description: "That variable's unit, if it has one."}
      - {name: statistic, data_type: varchar, description: "mean, median, sd, current or one_hot."}
      - {name: window_hours, data_type: integer, description: The window's length (h). NULL for no window.}
      - name: is_level
        data_type: boolean
        description: Whether the feature is in the variable's own unit and moves with it.
