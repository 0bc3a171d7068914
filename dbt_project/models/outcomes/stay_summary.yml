models:
  - name: stay_summary
    description: >
      One row for every ICU stay, with the patient, the first day, sepsis, organ support and outcomes. The first day runs from
      6 hours before ICU admission to 24 after. What the source cannot tell is NULL.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key]}}
      - expression_is_true: {name: a_death_by_day_28_is_one_by_day_90, arguments: {condition: "is_dead_by_day_90 or not is_dead_by_day_28"}}
      - expression_is_true: {name: a_death_in_the_icu_is_one_in_hospital, arguments: {condition: "is_dead_in_hospital or not is_dead_in_icu"}}
      - expression_is_true: {name: a_hospital_death_by_day_28_is_one_by_day_28, arguments: {condition: "is_dead_by_day_28 or not is_dead_in_hospital_by_day_28"}}
      - expression_is_true: {name: chronic_dialysis_has_no_kdigo_stage, arguments: {condition: "not is_chronic_dialysis or kdigo_stage_max is null"}}
      - expression_is_true: {name: a_positive_blood_culture_is_a_positive_culture, arguments: {condition: "is_culture_positive or not is_blood_culture_positive"}}
      - expression_is_true: {name: crystalloid_is_part_of_the_intake, arguments: {condition: "crystalloid_first_24_hours_ml <= fluid_first_24_hours_ml"}}
      - expression_is_true: {name: support_fits_in_the_stay, arguments: {condition: "greatest(ventilation_hours, vasopressor_hours, renal_replacement_hours) <= 24 * icu_days + 1"}}
      - within_ranges:
          name: stay_summary_is_within_its_ranges
          arguments:
            ranges:
              age_years: age_years
              weight_kg: weight
              elixhauser_score: [-19, 89]
              charlson_index: [0, 33]
              charlson_without_age: [0, 29]
              sepsis_onset_hour: [-744, 25000]
              shock_onset_hour: [-744, 25000]
              hours_to_first_antibiotic: [-24, 25000]
              first_day_sofa: [0, 24]
              first_day_sofa2: [0, 24]
              first_day_qsofa: [0, 3]
              first_day_sirs: [0, 4]
              first_day_heart_rate_max: heart_rate
              first_day_systolic_pressure_min: systolic_pressure
              first_day_mean_arterial_pressure_min: mean_arterial_pressure
              first_day_respiratory_rate_max: respiratory_rate
              first_day_temperature_min: temperature
              first_day_temperature_max: temperature
              first_day_spo2_min: spo2
              first_day_lactate_max: lactate
              first_day_ph_min: ph
              first_day_bicarbonate_min: bicarbonate
              first_day_potassium_max: potassium
              first_day_creatinine_max: creatinine
              first_day_bun_max: bun
              first_day_bilirubin_max: bilirubin
              first_day_platelets_min: platelets
              first_day_wbc_min: wbc
              first_day_wbc_max: wbc
              first_day_hemoglobin_min: hemoglobin
              first_day_inr_max: inr
              first_day_glucose_min: glucose
              first_day_glucose_max: glucose
              first_day_gcs_min: gcs
              first_day_charted_gcs_min: gcs
              first_day_pao2_fio2_ratio_min: [10, 713]
              first_day_urine_ml: [0, 30000]
              fluid_before_icu_ml: [100, 40000]
              fluid_first_3_hours_ml: [0, 40000]
              fluid_first_24_hours_ml: [0, 40000]
              crystalloid_first_3_hours_ml: [0, 40000]
              crystalloid_first_24_hours_ml: [0, 40000]
              fluid_balance_first_24_hours_ml: [-40000, 40000]
              norepinephrine_equivalent_max: [0, 15.5]
              kdigo_stage_max: [0, 3]
              ventilation_hours: [0, 25001]
              ventilation_days: [0, 1050]
              ventilation_free_days: [0, 28]
              vasopressor_hours: [0, 25001]
              vasopressor_days: [0, 1050]
              vasopressor_free_days: [0, 28]
              renal_replacement_hours: [0, 25001]
              renal_replacement_days: [0, 1050]
              renal_replacement_free_days: [0, 28]
              icu_days: [0, 1050]
              hospital_days: [0, 3650]
              days_to_death: [0, 36500]
              follow_up_days: [0, 36500]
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
      - name: hospital
        data_type: string
        description: The hospital, as the source names it, or unknown.
      - name: care_unit
        data_type: string
        description: The stay's first ICU.
      - name: is_step_down
        data_type: boolean
        description: Whether the unit gives intermediate and not intensive care.
      - name: admission_type
        data_type: string
        description: Emergency, elective and so on, as the source has it.
      - name: is_first_stay
        data_type: boolean
        description: Whether this is the patient's first ICU stay.
      - name: age_years
        data_type: double
        description: Age at ICU admission (years); 91.4 where it is masked.
      - name: is_male
        data_type: boolean
        description: Whether the recorded sex is male.
      - name: ethnicity
        data_type: string
        description: Ethnicity, as the source has it.
      - name: weight_kg
        data_type: double
        description: The weight charted nearest to ICU admission (kg).
      - name: elixhauser_score
        data_type: integer
        description: Van Walraven's sum over the Elixhauser groups (points). NULL with no diagnosis code.
      - name: charlson_index
        data_type: integer
        description: Charlson index, with a point for each decade of age from 50, up to 4 (points). NULL with no diagnosis code.
      - name: charlson_without_age
        data_type: integer
        description: Charlson index from diagnoses alone (points).
      - name: is_chronic_dialysis
        data_type: boolean
        description: Whether a diagnosis shows end-stage renal disease or dependence on dialysis. NULL with no diagnosis code.
      - name: is_sepsis
        data_type: boolean
        description: Whether the stay meets Sepsis-3. NULL if it is not evaluable.
      - name: is_septic_on_admission
        data_type: boolean
        description: Whether sepsis began before the hour of the option admission_grace_hours.
      - name: sepsis_onset_hour
        data_type: integer
        description: The ICU hour of sepsis onset (h).
      - name: is_septic_shock
        data_type: boolean
        description: Whether the stay had septic shock. NULL if its record cannot tell.
      - name: shock_onset_hour
        data_type: integer
        description: The ICU hour of the onset of septic shock (h).
      - name: culture_site
        data_type: string
        description: The specimen of the episode of suspected infection that makes the stay septic, else of its first.
      - name: is_culture_positive
        data_type: boolean
        description: Whether any clinical culture within 24 hours of that episode's suspicion grew an organism, other than yeast in the airway, urine or stool. NULL where suspicion rests on antibiotics alone.
      - name: is_blood_culture_positive
        data_type: boolean
        description: The same for blood cultures alone. NULL if none was taken.
      - name: hours_to_first_antibiotic
        data_type: double
        description: From ICU admission to the first systemic dose, looking from 24 hours before it (h). Where doses were not being recorded, to the start of the order.
      - name: first_antibiotic_evidence
        data_type: string
        description: Whether that time is of a dose or of an order.
      - name: first_day_sofa
        data_type: integer
        description: SOFA, from the worst of each organ in the first day (points). NULL if none of its inputs was measured.
      - name: first_day_sofa2
        data_type: integer
        description: SOFA-2, from the worst of each organ in the first day (points). NULL if none of its inputs was measured.
      - name: first_day_qsofa
        data_type: integer
        description: Highest qSOFA of the first day (points). NULL if none of its inputs was measured.
      - name: first_day_sirs
        data_type: integer
        description: Highest SIRS of the first day (points). NULL if none of its inputs was measured.
      - name: first_day_heart_rate_max
        data_type: double
        description: Heart rate, highest of the first day (beats/min).
      - name: first_day_systolic_pressure_min
        data_type: double
        description: Systolic pressure, lowest of the first day (mmHg).
      - name: first_day_mean_arterial_pressure_min
        data_type: double
        description: Mean arterial pressure, lowest of the first day (mmHg).
      - name: first_day_respiratory_rate_max
        data_type: double
        description: Respiratory rate, highest of the first day (breaths/min).
      - name: first_day_temperature_min
        data_type: double
        description: Temperature, lowest of the first day (°C).
      - name: first_day_temperature_max
        data_type: double
        description: Temperature, highest of the first day (°C).
      - name: first_day_spo2_min
        data_type: double
        description: Oxygen saturation (SpO2), lowest of the first day (%).
      - name: first_day_lactate_max
        data_type: double
        description: Lactate, highest of the first day (mmol/L).
      - name: first_day_ph_min
        data_type: double
        description: pH, lowest of the first day (no unit).
      - name: first_day_bicarbonate_min
        data_type: double
        description: Bicarbonate, lowest of the first day (mmol/L).
      - name: first_day_potassium_max
        data_type: double
        description: Potassium, highest of the first day (mmol/L).
      - name: first_day_creatinine_max
        data_type: double
        description: Creatinine, highest of the first day (mg/dL).
      - name: first_day_bun_max
        data_type: double
        description: Urea nitrogen (BUN), highest of the first day (mg/dL).
      - name: first_day_bilirubin_max
        data_type: double
        description: Total bilirubin, highest of the first day (mg/dL).
      - name: first_day_platelets_min
        data_type: double
        description: Platelets, lowest of the first day (10³/µL).
      - name: first_day_wbc_min
        data_type: double
        description: White cell count, lowest of the first day (10³/µL).
      - name: first_day_wbc_max
        data_type: double
        description: White cell count, highest of the first day (10³/µL).
      - name: first_day_hemoglobin_min
        data_type: double
        description: Haemoglobin, lowest of the first day (g/dL).
      - name: first_day_inr_max
        data_type: double
        description: INR, highest of the first day (no unit).
      - name: first_day_glucose_min
        data_type: double
        description: Glucose, lowest of the first day (mg/dL).
      - name: first_day_glucose_max
        data_type: double
        description: Glucose, highest of the first day (mg/dL).
      - name: first_day_gcs_min
        data_type: double
        description: Glasgow Coma Scale as SOFA reads it, by the option intubated_gcs, lowest of the first day (points).
      - name: first_day_charted_gcs_min
        data_type: double
        description: Glasgow Coma Scale as charted, with a verbal score of 1 if intubated, lowest of the first day (points).
      - name: first_day_pao2_fio2_ratio_min
        data_type: double
        description: PaO2/FiO2, lowest of the first day (mmHg).
      - name: first_day_urine_ml
        data_type: double
        description: Urine charted in the first 24 ICU hours (mL). NULL with bladder irrigation or an unmeasured void.
      - name: fluid_before_icu_ml
        data_type: double
        description: Intake before ICU admission, from totals of the emergency department or theatre, else as charted in the day before (mL). NULL if none is charted.
      - name: fluid_first_3_hours_ml
        data_type: double
        description: All intake in the first 3 ICU hours (mL). NULL if none is charted by then, or only one entry that may be a shift's total.
      - name: fluid_first_24_hours_ml
        data_type: double
        description: All intake in the first 24 ICU hours (mL). NULL if none is charted by then.
      - name: crystalloid_first_3_hours_ml
        data_type: double
        description: Isotonic crystalloid in the first 3 ICU hours (mL). NULL if the chart does not say what was given.
      - name: crystalloid_first_24_hours_ml
        data_type: double
        description: Isotonic crystalloid in the first 24 ICU hours (mL). NULL if the chart does not say what was given.
      - name: fluid_balance_first_24_hours_ml
        data_type: double
        description: Intake less output in the first 24 ICU hours (mL).
      - name: norepinephrine_equivalent_max
        data_type: double
        description: Highest known norepinephrine equivalent of the stay (µg/kg/min). NULL for a whole hospital if most of its stays on a vasopressor have no known dose.
      - name: kdigo_stage_max
        data_type: integer
        description: Highest KDIGO stage of the stay (0 to 3). NULL on chronic dialysis.
      - name: ventilation_hours
        data_type: integer
        description: ICU hours in which there was invasive ventilation (h).
      - name: ventilation_days
        data_type: integer
        description: ICU days in which there was invasive ventilation (days).
      - name: ventilation_free_days
        data_type: integer
        description: Of the first 28 days, those without invasive ventilation in this stay (days). 0 after a death by day 28, and NULL if that is unknown.
      - name: vasopressor_hours
        data_type: integer
        description: ICU hours in which there was a vasopressor (h).
      - name: vasopressor_days
        data_type: integer
        description: ICU days in which there was a vasopressor (days).
      - name: vasopressor_free_days
        data_type: integer
        description: Of the first 28 days, those without a vasopressor in this stay (days). 0 after a death by day 28, and NULL if that is unknown.
      - name: renal_replacement_hours
        data_type: integer
        description: ICU hours in which there was renal replacement (h).
      - name: renal_replacement_days
        data_type: integer
        description: ICU days in which there was renal replacement (days).
      - name: renal_replacement_free_days
        data_type: integer
        description: Of the first 28 days, those without renal replacement in this stay (days). 0 after a death by day 28, and NULL if that is unknown.
      - name: icu_days
        data_type: double
        description: Length of the ICU stay (days).
      - name: hospital_days
        data_type: double
        description: Length of the hospital admission, which begins by its first ICU admission and lasts until a death in it (days).
      - name: is_dead_in_icu
        data_type: boolean
        description: Whether the patient died by the end of this ICU stay.
      - name: is_dead_in_hospital
        data_type: boolean
        description: Whether the patient died during this hospital admission.
      - name: is_dead_in_hospital_by_day_28
        data_type: boolean
        description: Whether the patient died in this hospital admission, within 28 days of ICU admission. It needs no follow-up after discharge.
      - name: is_dead_by_day_28
        data_type: boolean
        description: Whether the patient died within 28 days of ICU admission. NULL, for the dead too, where survivors are not followed that long.
      - name: is_dead_by_day_90
        data_type: boolean
        description: Whether the patient died within 90 days of ICU admission. NULL, for the dead too, where survivors are not followed that long.
      - name: days_to_death
        data_type: double
        description: From ICU admission to death, in or out of hospital (days). NULL if no death is known.
      - name: follow_up_days
        data_type: double
        description: From ICU admission until death, else for as long as the source would have shown one (days).
