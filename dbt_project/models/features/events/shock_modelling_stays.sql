-- One row per stay of the prediction cohort that a model of septic shock can use.
-- A hospital that records no infusions could show no case, so it gives no controls either.
select
    stays.stay_key,
    stays.patient_id,
    stays.hospital,
    stays.age_years,
    stays.is_male,
    shock.is_septic_shock,
    shock.onset_hour,
    coalesce(shock.onset_hour >= options.admission_grace_hours, false) as is_onset_known,
    stays.suspected_hour
from {{ ref('int_event_candidates') }} as stays
inner join {{ ref('septic_shock') }} as shock on stays.stay_key = shock.stay_key
inner join {{ ref('int_support_records') }} as records on stays.stay_key = records.stay_key
inner join {{ select_options(['admission_grace_hours']) }} as options on stays.source = options.source
where not stays.is_first_episode_only and records.has_infusions and shock.is_septic_shock is not null
