-- One row per definition, stay and episode whose window opens before ICU admission and reaches an earlier ICU stay of the
-- patient: that stay's lowest SOFA in the window, and its last hour with that total. A stay's last total is carried forward for 24 hours.
-- `covers_window_start` is true if such a stay had begun when the window opened, so that no score needs to be assumed there.
{{ config(materialized='recorded_view') }}

with earlier_hours as (
    select
        windows.definition_id,
        windows.stay_key,
        windows.episode_number,
        earlier.stay_key as earlier_stay_key,
        earlier.icu_in_at <= windows.opens_at as covers_window_start,
        {{ add_hours('earlier.icu_in_at', 'scores.hour') }} as started_at,
        scores.hour,
        scores.sofa,
        scores.coagulation,
        scores.liver,
        scores.renal
    from {{ ref('int_episode_windows') }} as windows
    inner join {{ ref('int_stays') }} as stays on windows.stay_key = stays.stay_key
    inner join {{ ref('int_stays') }} as earlier
        on
            stays.patient_key = earlier.patient_key
            and stays.icu_in_at > earlier.icu_in_at
            and windows.opens_at <= earlier.ended_at + interval '24' hour
    inner join {{ ref('int_label_scores') }} as scores on earlier.stay_key = scores.stay_key and windows.score = scores.score
    where
        windows.sofa_baseline = 'lowest'
        and windows.opens_hour < 0
        and {{ add_hours('earlier.icu_in_at', 'scores.hour') }} < stays.icu_in_at
        and ({{ add_hours('earlier.icu_in_at', 'scores.hour + 1') }} >= windows.opens_at or scores.hour = earlier.last_hour)
),

-- As in int_episode_rises, a lab from before the window is carried forward until the stay measures it.
totals as (
    select
        hours.definition_id,
        hours.stay_key,
        hours.episode_number,
        hours.earlier_stay_key,
        hours.hour,
        hours.started_at,
        hours.covers_window_start,
        hours.sofa as stay_score,
        sum(case when coalesce(hours.hour < first_measurements.first_hour, true) then {{ count_unmeasured_points('labs', 'hours') }} else 0 end) as added_score
    from earlier_hours as hours
    left join {{ ref('int_prior_labs') }} as labs
        on hours.definition_id = labs.definition_id and hours.stay_key = labs.stay_key and hours.episode_number = labs.episode_number
    left join {{ ref('int_first_measurements') }} as first_measurements on hours.earlier_stay_key = first_measurements.stay_key and labs.component = first_measurements.component
    group by
        hours.definition_id, hours.stay_key, hours.episode_number, hours.earlier_stay_key, hours.hour, hours.started_at,
        hours.covers_window_start, hours.sofa
),

ranked as (
    select
        definition_id,
        stay_key,
        episode_number,
        earlier_stay_key,
        hour,
        cast(stay_score + added_score as integer) as sofa,
        max(covers_window_start) over (partition by definition_id, stay_key, episode_number) as covers_window_start,
        row_number() over (
            partition by definition_id, stay_key, episode_number
            order by stay_score + added_score nulls last, started_at desc, earlier_stay_key nulls last
        ) as hour_rank
    from totals
)

select
    definition_id,
    stay_key,
    episode_number,
    earlier_stay_key,
    hour as earlier_hour,
    sofa,
    covers_window_start
from ranked
where hour_rank = 1
