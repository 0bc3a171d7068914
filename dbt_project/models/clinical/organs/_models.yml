models:
  - name: int_bedside_hours
    description: One row per stay and hour, with the worst mean arterial pressure, vasopressor rates and urine output of the last 24 hours.
  - name: int_blood_gases
    description: One row per stay and blood gas, with its FiO2, ventilation status and PaO2/FiO2 ratio.
  - name: int_first_measurements
    description: One row per stay and measured SOFA component, with the hour and points of its first measurement.
  - name: int_gcs
    description: One row per stay and Glasgow Coma Scale assessment, with missing components and intubation accounted for.
  - name: int_organ_options
    description: One row per stay, with its source's options for scoring organs.
  - name: int_organ_readings
    description: One row per stay and lab result, PaO2/FiO2 ratio or GCS that SOFA reads.
  - name: int_screening_hours
    description: One row per stay and hour, with the worst inputs of qSOFA and SIRS in the last 24 hours.
  - name: int_sofa_components
    description: One row per stay, ICU hour and SOFA component, with its points and its inputs as text.
  - name: int_sofa_hours
    description: One row per stay and ICU hour, with the SOFA and input values that labels and marts read.
  - name: int_sofa_labs
    description: One row per platelet count, bilirubin or creatinine of any patient, in or out of the ICU, for baselines.
  - name: int_sofa_scores
    description: One row per stay and ICU hour, with the six SOFA components scored from the worst values of the last 24 hours.
  - name: int_urine_hours
    description: One row per stay and hour with urine output or bladder irrigation, with the volume and the time that it covers.
  - name: int_ventilation
    description: One row per stay and time at which the chart shows whether the patient has positive-pressure ventilation.
