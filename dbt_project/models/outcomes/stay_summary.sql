-- One row per ICU stay, for describing patients. Much of it is known only afterwards, so no model's features read it.
-- Whatever rests on a record type that is not covered for the stay is NULL.
select
    stays.stay_key,
    stays.patient_id,
    stays.admission_id,
    stays.hospital,
    stays.care_unit,
    stays.is_step_down,
    stays.admission_type,
    stays.stay_number = 1 as is_first_stay,
    stays.age_years,
    stays.is_male,
    stays.ethnicity,
    stays.weight_kg,
    stays.elixhauser_score,
    charlson.points + case
        when stays.age_years >= 80 then 4
        when stays.age_years >= 70 then 3
        when stays.age_years >= 60 then 2
        when stays.age_years >= 50 then 1
        when stays.age_years is not null then 0
    end as charlson_index,
    charlson.points as charlson_without_age,
    dialysis.is_chronic_dialysis,
    sepsis3.is_sepsis,
    sepsis3.is_septic_on_admission,
    sepsis3.onset_hour as sepsis_onset_hour,
    shock.is_septic_shock,
    shock.onset_hour as shock_onset_hour,
    episodes.specimen as culture_site,
    cultures.is_positive as is_culture_positive,
    cultures.is_blood_positive as is_blood_culture_positive,
    {{ hours_between('stays.icu_in_at', 'antibiotics.first_at') }} as hours_to_first_antibiotic,
    antibiotics.evidence as first_antibiotic_evidence,
    first_days.sofa as first_day_sofa,
    first_days.sofa2 as first_day_sofa2,
    first_days.qsofa as first_day_qsofa,
    first_days.sirs as first_day_sirs,
    first_days.heart_rate_max as first_day_heart_rate_max,
    first_days.systolic_pressure_min as first_day_systolic_pressure_min,
    first_days.mean_arterial_pressure_min as first_day_mean_arterial_pressure_min,
    first_days.respiratory_rate_max as first_day_respiratory_rate_max,
    first_days.temperature_min as first_day_temperature_min,
    first_days.temperature_max as first_day_temperature_max,
    first_days.spo2_min as first_day_spo2_min,
    first_days.lactate_max as first_day_lactate_max,
    first_days.ph_min as first_day_ph_min,
    first_days.bicarbonate_min as first_day_bicarbonate_min,
    first_days.potassium_max as first_day_potassium_max,
    first_days.creatinine_max as first_day_creatinine_max,
    first_days.bun_max as first_day_bun_max,
    first_days.bilirubin_max as first_day_bilirubin_max,
    first_days.platelets_min as first_day_platelets_min,
    first_days.wbc_min as first_day_wbc_min,
    first_days.wbc_max as first_day_wbc_max,
    first_days.hemoglobin_min as first_day_hemoglobin_min,
    first_days.inr_max as first_day_inr_max,
    first_days.glucose_min as first_day_glucose_min,
    first_days.glucose_max as first_day_glucose_max,
    first_days.gcs_min as first_day_gcs_min,
    first_days.charted_gcs_min as first_day_charted_gcs_min,
    first_days.pao2_fio2_ratio_min as first_day_pao2_fio2_ratio_min,
    case when records.has_urine_output then first_days.urine_ml end as first_day_urine_ml,
    fluids.fluid_before_icu_ml,
    fluids.fluid_first_3_hours_ml,
    fluids.fluid_first_24_hours_ml,
    fluids.crystalloid_first_3_hours_ml,
    fluids.crystalloid_first_24_hours_ml,
    case when records.has_urine_output then fluids.fluid_balance_first_24_hours_ml end as fluid_balance_first_24_hours_ml,
    support.norepinephrine_equivalent_max,
    support.kdigo_stage_max,
    support.ventilation_hours,
    support.ventilation_days,
    {{ free_days('ventilation') }} as ventilation_free_days,
    support.vasopressor_hours,
    support.vasopressor_days,
    {{ free_days('vasopressor') }} as vasopressor_free_days,
    support.renal_replacement_hours,
    support.renal_replacement_days,
    {{ free_days('renal_replacement') }} as renal_replacement_free_days,
    stays.icu_days,
    stays.hospital_days,
    survival.is_dead_in_icu,
    stays.died_in_hospital as is_dead_in_hospital,
    survival.is_dead_in_hospital_by_day_28,
    survival.is_dead_by_day_28,
    survival.is_dead_by_day_90,
    survival.days_to_death,
    survival.follow_up_days
from {{ ref('stays') }} as stays
inner join {{ ref('int_stays') }} as stay_keys on stays.stay_key = stay_keys.stay_key
inner join {{ ref('sepsis3') }} as sepsis3 on stays.stay_key = sepsis3.stay_key
inner join {{ ref('septic_shock') }} as shock on stays.stay_key = shock.stay_key
inner join {{ ref('int_survival') }} as survival on stays.stay_key = survival.stay_key
inner join {{ ref('int_support_records') }} as records on stays.stay_key = records.stay_key
left join {{ ref('int_first_days') }} as first_days on stays.stay_key = first_days.stay_key
left join {{ ref('int_support_totals') }} as support on stays.stay_key = support.stay_key
left join {{ ref('int_charlson') }} as charlson on stay_keys.admission_key = charlson.admission_key and records.has_diagnoses
left join {{ ref('suspected_infection') }} as episodes
    on stays.stay_key = episodes.stay_key and sepsis3.episode_number = episodes.episode_number and records.has_cultures
left join {{ ref('int_early_fluids') }} as fluids on stays.stay_key = fluids.stay_key
left join {{ ref('int_chronic_dialysis') }} as dialysis on stays.stay_key = dialysis.stay_key and records.has_diagnoses
left join {{ ref('int_episode_cultures') }} as cultures on stays.stay_key = cultures.stay_key and records.has_cultures and not sepsis3.is_by_antibiotics_alone
left join {{ ref('int_first_antibiotics') }} as antibiotics on stays.stay_key = antibiotics.stay_key and records.has_medications
