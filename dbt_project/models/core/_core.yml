# What staging must give for each source of events. A staging model has these columns in this order, without
# `source`, and with the source's own whole number (`patient_number`) in place of each key.
models:
  - name: core_stays
    description: One row per ICU stay of every source, as recorded.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key]}}
    columns:
      - {name: source, data_type: string, description: The database.}
      - {name: stay_key, data_type: bigint, description: The stay. Unique across sources.}
      - {name: patient_key, data_type: bigint, description: "The patient's timeline, by which records are matched to stays. Where a source's stays share no clock, each stay has its own."}
      - {name: admission_key, data_type: bigint, description: The hospital admission.}
      - {name: stay_id, data_type: string, description: The source's own id for the stay.}
      - {name: patient_id, data_type: string, description: The source's own id for the patient.}
      - {name: admission_id, data_type: string, description: The source's own id for the hospital admission.}
      - {name: hospital, data_type: string, description: The hospital.}
      - {name: stay_order, data_type: bigint, description: "What orders a patient's stays where their times cannot, else 0."}
      - {name: icu_in_at, data_type: timestamp, description: ICU admission.}
      - {name: icu_out_at, data_type: timestamp, description: "ICU discharge, if recorded."}
      - {name: charting_system, data_type: string, description: "The bedside system, if the source names it."}
      - {name: is_carevue, data_type: boolean, description: "Whether any of the stay was charted in CareVue, which does not record when antibiotics were given."}
      - {name: care_unit, data_type: string, description: The stay's first ICU.}
      - {name: is_medical_icu, data_type: boolean, description: Whether that is a medical or coronary unit.}
      - {name: is_surgical_icu, data_type: boolean, description: Whether that is a surgical unit.}
      - {name: service, data_type: string, description: The service that admitted the patient.}
      - {name: is_surgical_service, data_type: boolean, description: "Whether that is cardiac, vascular or thoracic surgery."}
      - {name: age_years, data_type: double, description: Age at ICU admission (years).}
      - {name: is_age_masked, data_type: boolean, description: Whether the source hides the age because it is over 89.}
      - {name: is_male, data_type: boolean, description: Whether the recorded sex is male.}
      - {name: ethnicity, data_type: string, description: "Ethnicity, as the source has it."}
      - {name: admission_type, data_type: string, description: "Emergency, elective and so on, as the source has it."}
      - {name: hospital_in_at, data_type: timestamp, description: Hospital admission.}
      - {name: hospital_out_at, data_type: timestamp, description: Hospital discharge.}
      - {name: died_in_hospital, data_type: boolean, description: Whether the patient died during this hospital admission.}
      - {name: died_at, data_type: timestamp, description: Time of death in hospital.}
      - {name: registered_death_at, data_type: timestamp, description: "The patient's death, in or out of hospital. Midnight means a date with no time."}
      - {name: followed_until, data_type: timestamp, description: Until when the source would have shown a death.}
      - {name: is_step_down, data_type: boolean, description: Whether the unit gives intermediate and not intensive care.}
      - {name: is_open, data_type: boolean, description: "Whether the time of ICU discharge is unknown, so that icu_out_at is only the end of the chart."}

  - name: core_events
    description: One row per value or note recorded at a point in time.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string, description: The database.}
      - {name: code, data_type: string, description: "What was recorded: an item_id of dictionary/items.csv, or a variable's name, alone or as 'creatinine in µmol/L'. If it is NULL, charted_text names a code that has no meaning."}
      - {name: patient_key, data_type: bigint, description: The patient.}
      - {name: measured_at, data_type: timestamp, description: When it was measured or drawn.}
      - {name: known_at, data_type: timestamp, description: When staff could first see it.}
      - {name: sample_id, data_type: bigint, description: "The specimen, where several were drawn at one time."}
      - {name: charted_number, data_type: double, description: "The value as a number, in the code's unit."}
      - {name: charted_text, data_type: string, description: The value as text.}
      - {name: is_void, data_type: boolean, description: Whether it is marked as an error.}
      - {name: superseded_at, data_type: timestamp, description: "When a later revision replaced this value, or NULL if it is the last revision."}

  - name: core_infusions
    description: One row per interval in which a drug ran at one rate.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string, description: The database.}
      - {name: code, data_type: string, description: "The drug, as an item_id of dictionary/items.csv or by its name."}
      - {name: patient_key, data_type: bigint, description: The patient.}
      - {name: started_at, data_type: timestamp, description: The interval's start.}
      - {name: ended_at, data_type: timestamp, description: Its end.}
      - {name: known_at, data_type: timestamp, description: "When the row was stored, or NULL if the source does not record that."}
      - {name: rate, data_type: double, description: "The rate, in rate_unit."}
      - {name: rate_unit, data_type: string, description: "The rate's unit, as recorded."}
      - {name: amount, data_type: double, description: "The amount, which shows that a drug with no rate was given."}
      - {name: order_weight_kg, data_type: double, description: The weight that the order was written for (kg).}
      - {name: is_void, data_type: boolean, description: Whether the order was rewritten or cancelled.}

  - name: core_fluids
    description: One row per volume that went in or came out.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string, description: The database.}
      - {name: code, data_type: string, description: "The item, or a variable's name. It need not be in the dictionary."}
      - {name: patient_key, data_type: bigint, description: The patient.}
      - {name: started_at, data_type: timestamp, description: "When it began to run, or was charted."}
      - {name: ended_at, data_type: timestamp, description: "When it ended, or was charted."}
      - {name: volume_ml, data_type: double, description: The volume (mL).}
      - {name: is_intake, data_type: boolean, description: Whether it went in.}

  - name: core_medications
    description: One row per prescription, or entry in a record of administration.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string, description: The database.}
      - {name: patient_key, data_type: bigint, description: The patient.}
      - {name: admission_key, data_type: bigint, description: "The hospital admission, if recorded."}
      - {name: drug, data_type: string, description: "The drug's name, as recorded."}
      - {name: route, data_type: string, description: "The route, as recorded."}
      - {name: started_at, data_type: timestamp, description: "The start of the order, or the time of the dose."}
      - {name: ended_at, data_type: timestamp, description: Its end.}
      - {name: is_timed, data_type: boolean, description: False if only dates are recorded.}
      - {name: is_administration, data_type: boolean, description: "Whether this is an entry about a dose, and not an order."}
      - {name: event_name, data_type: string, description: What such an entry says happened.}
      - {name: is_void, data_type: boolean, description: Whether the order was rewritten or cancelled.}

  - name: core_cultures
    description: One row per microbiology result.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string, description: The database.}
      - {name: patient_key, data_type: bigint, description: The patient.}
      - {name: taken_at, data_type: timestamp, description: When the specimen was taken.}
      - {name: is_timed, data_type: boolean, description: False if only the date is recorded.}
      - {name: specimen, data_type: string, description: "The specimen, as recorded."}
      - {name: test_name, data_type: string, description: "The test, as recorded."}
      - {name: organism, data_type: string, description: "What grew, as recorded."}
      - {name: is_culture, data_type: boolean, description: True if the source's table holds cultures alone.}
      - {name: is_positive, data_type: boolean, description: "The result where no organism is named, or NULL if that is unknown."}

  - name: core_diagnoses
    description: One row per discharge diagnosis.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string, description: The database.}
      - {name: admission_key, data_type: bigint, description: The hospital admission.}
      - {name: icd_version, data_type: integer, description: 9 or 10.}
      - {name: icd_code, data_type: string, description: "The code, without dots."}
      - {name: is_primary, data_type: boolean, description: Whether it is the illness that the admission was for.}
