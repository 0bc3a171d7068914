-- One row per stay and episode of suspected infection, with the change in SOFA around it.
-- A rise rests on a first measurement if it would fall short without the points that components showed when
-- first measured, counting only those that had no measurement behind the baseline.
with episodes as (
    select * from {{ ref('int_episode_labels') }}
    where definition_id = 0
),

first_measured as (
    select
        episodes.stay_key,
        episodes.episode_number,
        sum(least(first_measurements.points, at_rise.points)) as points
    from episodes
    inner join {{ ref('int_first_measurements') }} as first_measurements on episodes.stay_key = first_measurements.stay_key
    inner join {{ ref('int_sofa_components') }} as at_rise
        on episodes.stay_key = at_rise.stay_key and episodes.rise_hour = at_rise.hour and first_measurements.component = at_rise.component
    where
        first_measurements.first_hour between coalesce(episodes.baseline_hour + 1, 0) and episodes.rise_hour
        and case first_measurements.component
            when 'coagulation' then episodes.prior_platelets
            when 'liver' then episodes.prior_bilirubin
            when 'renal' then episodes.prior_creatinine
        end is null
    group by episodes.stay_key, episodes.episode_number
)

select
    episodes.stay_key,
    episodes.episode_number,
    episodes.suspected_at,
    episodes.suspected_hour,
    episodes.time_precision,
    episodes.antibiotic,
    episodes.antibiotic_at,
    episodes.is_administration,
    episodes.specimen,
    episodes.culture_at,
    episodes.is_positive as is_culture_positive,
    episodes.prior_platelets,
    episodes.prior_bilirubin,
    episodes.prior_creatinine,
    episodes.baseline_hour,
    episodes.baseline_sofa,
    episodes.rise_hour,
    episodes.sofa,
    episodes.sofa_rise,
    episodes.qualifies,
    episodes.is_sepsis_episode,
    episodes.sofa_rise_at,
    episodes.onset_at,
    episodes.onset_hour,
    episodes.is_onset_on_admission,
    episodes.qualifies and episodes.sofa_rise - coalesce(first_measured.points, 0) < 2 as rests_on_first_measurement,
    episodes.unknown_reason,
    episodes.continues_earlier_sepsis,
    episodes.earliest_onset_hour
from episodes
left join first_measured on episodes.stay_key = first_measured.stay_key and episodes.episode_number = first_measured.episode_number
