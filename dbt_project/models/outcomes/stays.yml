models:
  - name: stays
    description: >
      One row per ICU stay, with its patient, outcome and comorbidities. Outcomes and Elixhauser columns are
      known only at discharge, and NULL for an admission with no diagnosis code.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key]}}
      - expression_is_true: {name: stays_end_after_they_begin, arguments: {condition: "icu_days >= 0"}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('sepsis3')", field: stay_key}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('cohort')", field: stay_key}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: patient_id
        data_type: string
        description: The patient.
      - name: admission_id
        data_type: string
        description: The hospital admission.
      - name: stay_number
        data_type: integer
        description: Count of the patient's ICU stays so far; 1 is the first.
      - name: icu_in_at
        data_type: timestamp
        description: ICU admission.
      - name: icu_out_at
        data_type: timestamp
        description: ICU discharge, or hospital discharge where that is missing. NULL while the patient is still there. An earlier death ends the stay's hours, but does not change this.
      - name: icu_days
        data_type: double
        description: Length of the ICU stay (days).
      - name: hospital_in_at
        data_type: timestamp
        description: Hospital admission.
      - name: hospital_out_at
        data_type: timestamp
        description: Hospital discharge.
      - name: hospital_days
        data_type: double
        description: Length of the hospital admission, which begins by its first ICU admission and lasts until a death in it (days).
      - name: charting_system
        data_type: string
        description: carevue, metavision or both.
      - name: care_unit
        data_type: string
        description: The stay's first ICU.
      - name: is_step_down
        data_type: boolean
        description: Whether the unit gives intermediate and not intensive care.
      - name: service
        data_type: string
        description: The hospital service that admitted the patient.
      - name: admission_type
        data_type: string
        description: Emergency, elective and so on, as the source has it.
      - name: age_years
        data_type: double
        description: Age at ICU admission (years); 91.4 where it is masked.
      - name: is_age_masked
        data_type: boolean
        description: Whether the source hides the age because it is over 89.
      - name: is_male
        data_type: boolean
        description: Whether the recorded sex is male.
      - name: ethnicity
        data_type: string
        description: Ethnicity, as the source has it.
      - name: weight_kg
        data_type: double
        description: The weight charted nearest to ICU admission (kg).
      - name: died_in_hospital
        data_type: boolean
        description: Whether the patient died during this hospital admission.
      - name: died_at
        data_type: timestamp
        description: Time of death in hospital, or of discharge if only its date is recorded. NULL if the patient is seen alive more than a day later.
      - name: hospital
        data_type: string
        description: The hospital, as the source names it, or unknown.
      - name: elixhauser_score
        data_type: integer
        description: Van Walraven's sum over the Elixhauser groups, from discharge codes (points).
