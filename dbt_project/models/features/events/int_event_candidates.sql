-- The rows of int_candidates for sources of events: each stay of the cohort, under each rule for episodes.
{{ config(materialized='recorded_view') }}

with labelled_stays as (
    select
        stays.*,
        sepsis3.is_sepsis,
        sepsis3.onset_hour,
        sepsis3.is_septic_on_admission,
        sepsis3.suspected_at,
        sepsis3.first_episode_onset_at,
        cohort.is_included,
        cohort.is_included_first_episode
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('sepsis3') }} as sepsis3 on stays.stay_key = sepsis3.stay_key
    inner join {{ ref('cohort') }} as cohort on stays.stay_key = cohort.stay_key
),

labels_by_episode_rule as (
    select
        *,
        false as is_first_episode_only,
        is_sepsis as is_case,
        onset_hour as case_hour
    from labelled_stays
    where is_included
    union all
    select
        *,
        true as is_first_episode_only,
        first_episode_onset_at is not null as is_case,
        -- The last hour that has ended by onset. That is onset_hour, unless onset is a suspicion within an hour.
        {{ get_hour_index('icu_in_at', 'first_episode_onset_at') }} - 1 as case_hour
    from labelled_stays
    where is_included_first_episode
)

select
    is_first_episode_only,
    source,
    stay_key,
    stay_id,
    patient_id,
    hospital,
    age_years,
    is_male,
    is_case as is_sepsis,
    case_hour as onset_hour,
    is_case and not is_septic_on_admission as is_onset_known,
    is_case and is_septic_on_admission as is_septic_on_arrival,
    {{ get_hour_index('icu_in_at', 'suspected_at') }} as suspected_hour
from labels_by_episode_rule
