-- One row per stay that is excluded from the cohort, with the first step that excludes it.
-- Under episodes=first, a flag that comes from the label applies only if the first episode gave that label.
{{ config(materialized='ephemeral') }}

select
    flags.stay_key,
    min(steps.step) as exclusion_step,
    max(
        flags.has_first_episode_onset or steps.flag not in ('is_septic_on_admission', 'rests_on_first_measurement')
    ) as is_excluded_first_episode
from {{ ref('int_cohort_flags') }} as flags
inner join {{ ref('int_cohort_steps') }} as steps on flags.source = steps.source
where
    steps.is_applied
    and case steps.flag
        when 'is_child' then flags.is_child
        when 'is_carevue' then flags.is_carevue
        when 'is_later_stay' then flags.is_later_stay
        when 'is_surgical_service' then flags.is_surgical_service
        when 'has_early_suspicion' then flags.has_early_suspicion
        when 'is_septic_on_admission' then flags.is_septic_on_admission
        when 'rests_on_first_measurement' then flags.rests_on_first_measurement
        when 'ends_before_it_begins' then flags.ends_before_it_begins
        when 'has_no_vital_signs' then flags.has_no_vital_signs
        when 'has_no_medication_records' then flags.has_no_medication_records
        when 'has_no_culture_records' then flags.has_no_culture_records
        when 'is_step_down' then flags.is_step_down
        when 'has_unknown_label' then flags.has_unknown_label
    end
group by flags.stay_key
