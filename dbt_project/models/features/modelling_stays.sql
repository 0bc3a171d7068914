-- One row per stay that models use: the included cohort, or every stay of hourly files.
select
    stay_key,
    patient_id,
    hospital,
    age_years,
    is_male,
    is_sepsis,
    onset_hour,
    is_onset_known,
    suspected_hour
from {{ ref('int_candidates') }}
where not is_first_episode_only
