-- One row per ICU stay: whether it is in the prediction cohort, with a flag for each exclusion.
select
    flags.stay_key,
    flags.is_child,
    flags.is_carevue,
    flags.is_later_stay,
    flags.is_surgical_service,
    flags.has_early_suspicion,
    flags.is_septic_on_admission,
    flags.rests_on_first_measurement,
    exclusions.stay_key is null as is_included,
    not coalesce(exclusions.is_excluded_first_episode, false) as is_included_first_episode,
    flags.ends_before_it_begins,
    flags.has_no_vital_signs,
    flags.has_no_medication_records,
    flags.has_no_culture_records,
    flags.is_step_down,
    flags.has_unknown_label
from {{ ref('int_cohort_flags') }} as flags
left join {{ ref('int_exclusions') }} as exclusions on flags.stay_key = exclusions.stay_key
