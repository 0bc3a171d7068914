-- One row per ICU stay: a flag for each exclusion, set whether or not its option applies it.
with suspected_early as (
    select stay_key from {{ ref('int_episodes') }}
    where definition_id = 0 and episode_number is null
    union distinct
    select stay_key from {{ ref('suspected_infection') }}
    where continues_earlier_sepsis
)

select
    recorded.source,
    stays.stay_key,
    not coalesce(stays.age_years > 14, false) as is_child,
    recorded.is_carevue,
    count(case when not recorded.is_step_down then 1 end) over (
        partition by recorded.source, recorded.patient_id order by stays.stay_number nulls last rows between unbounded preceding and 1 preceding
    ) > 0 as is_later_stay,
    coalesce(recorded.is_surgical_service, false) as is_surgical_service,
    suspected_early.stay_key is not null as has_early_suspicion,
    sepsis3.is_septic_on_admission,
    sepsis3.rests_on_first_measurement,
    eligibility.ends_before_it_begins,
    eligibility.has_no_vital_signs,
    eligibility.has_no_medication_records,
    eligibility.has_no_culture_records,
    recorded.is_step_down,
    -- Before an unresolved onset, an hourly label of 0 could fall in sepsis.
    sepsis3.is_sepsis is null or not coalesce(sepsis3.is_onset_resolved, true) as has_unknown_label,
    sepsis3.first_episode_onset_hour is not null as has_first_episode_onset
from {{ ref('stays') }} as stays
inner join {{ ref('core_stays') }} as recorded on stays.stay_key = recorded.stay_key
inner join {{ ref('sepsis3') }} as sepsis3 on stays.stay_key = sepsis3.stay_key
inner join {{ ref('int_label_eligibility') }} as eligibility on stays.stay_key = eligibility.stay_key and eligibility.definition_id = 0
left join suspected_early on stays.stay_key = suspected_early.stay_key
