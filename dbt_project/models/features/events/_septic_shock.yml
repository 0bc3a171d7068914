models:
  - name: shock_modelling_stays
    description: >
      One row per stay that a model of septic shock uses: the prediction cohort, without the stays whose record
      cannot tell.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key]}}
    columns:
      - {name: stay_key, data_type: bigint, description: The ICU stay.}
      - {name: patient_id, data_type: varchar, description: "The patient, whose rows splits keep together."}
      - {name: hospital, data_type: varchar, description: "The hospital, as the source names it, or unknown."}
      - {name: age_years, data_type: double, description: Age at admission (years).}
      - {name: is_male, data_type: boolean, description: Whether the patient is male.}
      - {name: is_septic_shock, data_type: boolean, description: Whether the stay has septic shock.}
      - {name: onset_hour, data_type: integer, description: Time from ICU admission to the onset of shock (h). NULL without shock.}
      - {name: is_onset_known, data_type: boolean, description: "False without shock, and for a stay that is in shock on admission."}
      - {name: suspected_hour, data_type: integer, description: Time from ICU admission to the suspicion of infection (h). NULL without one.}

  - name: shock_labels_hourly
    description: >
      One row per hour that a model of septic shock trains on and scores, up to three hours after its onset. A stay that
      is in shock on admission has none.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, hour]}}
    columns:
      - {name: stay_key, data_type: bigint, description: The ICU stay.}
      - {name: hour, data_type: integer, description: Time since ICU admission (h).}
      - {name: label, data_type: integer, description: "1 from six hours before the onset of shock, else 0 (flag)."}
