models:
  - name: modelling_stays
    description: >
      One row per stay that models use: the included cohort, or every stay of hourly files.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key]}}
      - expression_is_true: {name: only_cases_have_a_known_onset, arguments: {condition: "is_sepsis or not is_onset_known"}}
    columns:
      - {name: stay_key, data_type: bigint, description: The ICU stay.}
      - {name: patient_id, data_type: varchar, description: "The patient, whose rows splits keep together."}
      - {name: hospital, data_type: varchar, description: "The hospital, as the source names it, or unknown."}
      - {name: age_years, data_type: double, description: Age at admission (years).}
      - {name: is_male, data_type: boolean, description: Whether the patient is male.}
      - {name: is_sepsis, data_type: boolean, description: Whether the stay has sepsis. NULL for a file with no labels.}
      - name: onset_hour
        data_type: integer
        description: Time from ICU admission to onset (h). NULL without sepsis.
      - name: is_onset_known
        data_type: boolean
        description: False without sepsis, and for a stay that is septic on admission or whose file opens on a 1.
      - name: suspected_hour
        data_type: integer
        description: Time from ICU admission to the suspicion of infection (h). NULL without one.
        config: {meta: {needs_events: true}}

  - name: labels_hourly
    description: >
      One row per hour that the early task trains on and scores: up to three hours after onset, as in the
      PhysioNet 2019 challenge. A stay that is septic on admission has none.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, hour]}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('modelling_stays')", field: stay_key}}
      - expression_is_true: {name: labels_are_0_or_1, arguments: {condition: "label in (0, 1)"}}
    columns:
      - {name: stay_key, data_type: bigint, description: The ICU stay.}
      - {name: hour, data_type: integer, description: Time since ICU admission (h).}
      - {name: label, data_type: integer, description: "1 from six hours before onset, else 0 (flag). NULL for a file with no labels."}

  - name: index_hours
    description: >
      The concurrent task's rows: each case at its onset, and up to four controls that are in the ICU at that
      same hour and more than six hours short of any onset.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, index_hour]}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('modelling_stays')", field: stay_key}}
      - expression_is_true: {name: only_a_case_has_rank_0, arguments: {condition: "is_case = (control_rank = 0) and control_rank <= controls_found"}}
    columns:
      - {name: stay_key, data_type: bigint, description: The ICU stay.}
      - {name: index_hour, data_type: integer, description: "The case's onset, as time in the ICU (h)."}
      - {name: is_case, data_type: boolean, description: Whether this is the case of its matched set.}
      - {name: case_stay_key, data_type: bigint, description: The case of the matched set.}
      - {name: control_rank, data_type: integer, description: "0 for the case, then 1 to 4 for its controls (rank)."}
      - name: controls_found
        data_type: integer
        description: Controls in the matched set (count). Under 4, the hour had too few candidates.

  - name: spare_controls
    description: Up to twelve further controls for each case of index_hours. Models may train on them; none is scored.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, index_hour]}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('modelling_stays')", field: stay_key}}
    columns:
      - {name: stay_key, data_type: bigint, description: The ICU stay.}
      - {name: index_hour, data_type: integer, description: "The hour at which it is a control, as time in the ICU (h)."}

  - name: features_hourly
    description: >
      One row per stay and hour, from nothing but the 48 hours up to it. feature_dictionary describes the
      features.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, hour]}}
      - expression_is_true: {name: feature_scores_are_in_range, arguments: {condition: "sofa between 0 and 24 and qsofa between 0 and 3 and sirs between 0 and 4"}}
    columns:
      - {name: stay_key, data_type: bigint, description: The ICU stay.}
      - {name: hour, data_type: integer, description: Time since ICU admission (h).}

  - name: feature_dictionary
    description: One row per feature of features_hourly.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [source, feature]}}
    columns:
      - {name: source, data_type: varchar, description: The source or schema.}
      - {name: feature, data_type: varchar, description: The column's name.}
      - {name: label, data_type: varchar, description: "What the feature is, in clinical words."}
      - {name: unit, data_type: varchar, description: "The feature's unit, if it has one."}
      - {name: variable, data_type: varchar, description: The measured or derived variable that it describes.}
      - {name: variable_label, data_type: varchar, description: "That variable's name, in clinical words."}
      - {name: variable_unit, data_type: varchar, description: "That variable's unit, if it has one."}
      - name: statistic
        data_type: varchar
        description: What is taken of the variable, such as last, mean, change or age.
      - name: window_hours
        data_type: integer
        description: How far back the statistic looks (h). NULL for a value of the hour itself.
      - name: is_level
        data_type: boolean
        description: Whether the feature is in the variable's own unit and moves with it.
      - name: is_local_habit
        data_type: boolean
        description: Whether the feature mostly reflects how one hospital orders and charts, and so travels badly.
