models:
  - name: features_at_index
    description: >
      One row per stay, index hour, look-back and horizon. Horizon 0, with a look-back of 48 h, is the concurrent
      task, and has the columns of features_hourly too. Look-backs of 6, 12 and 24 h with horizons of 1, 2 and 3 h
      are the early-prediction study's, in which only a stay's first episode of suspected infection counts.
      A variable that the source lacks is NULL throughout.
    config:
      schema: marts
      materialized: recorded_view
      contract: {enforced: true}
    data_tests:
      - grain: {arguments: {columns: [stay_key, index_hour, look_back_hours, horizon_hours]}}
    columns:
      - {name: stay_key, data_type: bigint, description: The stay.}
      - name: index_hour
        data_type: integer
        description: ICU hour of the case's onset, which its controls share (h).
      - name: look_back_hours
        data_type: integer
        description: Length of the look-back (h). It is cut short where it would open before the stay does.
      - name: horizon_hours
        data_type: integer
        description: How long before the index hour the look-back ends (h).
      - name: is_case
        data_type: boolean
        description: The label. True for a case, false for a control.
      - {name: case_stay_key, data_type: bigint, description: The case that this row is matched to; a case's own id.}
      - name: last_hour
        data_type: integer
        description: Last ICU hour on record in the look-back (h), NULL if there is none.
      - name: vital_records
        data_type: integer
        description: Hours of the look-back with at least one vital sign (h).
      - name: missing_share
        data_type: double
        description: Of the study's variables that this source has, the share with no value in this row (0 to 1).
      - name: age_years
        data_type: float
        description: Age in whole years, and 90 at most (years).
      - name: weight
        data_type: float
        description: Last weight charted by the end of the look-back (kg).
      - name: has_oliguria
        data_type: boolean
        description: Urine under 0.5 mL/kg/h in any six hours of the look-back, NULL if no six hours can be judged.
      - name: study_only_elixhauser_index
        data_type: integer
        description: >
          Elixhauser comorbidity index (points). It comes from discharge codes, so it is not known at the bedside.
          For the early-prediction study only, and NULL where the horizon is 0.
        config:
          meta: {study_only: true}
