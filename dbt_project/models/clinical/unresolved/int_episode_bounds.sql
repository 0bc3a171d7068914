-- One row per definition, stay and episode whose result an unresolved record could change, with the bounds on its rise in SOFA.
-- Suspicion may be at any time of the day that a date names, or up to two days earlier where an unresolved record would give one.
{{ config(materialized='recorded_view') }}

with episodes as (
    select
        episodes.source,
        episodes.definition_id,
        episodes.stay_key,
        episodes.episode_number,
        episodes.icu_in_at,
        episodes.suspected_at,
        options.require_times_of_day and episodes.time_precision <> 'minute' as is_date_only,
        episodes.time_precision = 'day' as is_day_start
    from {{ ref('int_episodes') }} as episodes
    inner join {{ select_options(['require_times_of_day']) }} as options on episodes.source = options.source
    where episodes.episode_number is not null
),

time_bounds as (
    select
        episodes.source,
        episodes.definition_id,
        episodes.stay_key,
        episodes.episode_number,
        episodes.icu_in_at,
        least(
            min(possible.earliest_at),
            case when episodes.is_date_only then {{ start_of_day('episodes.suspected_at') }} else episodes.suspected_at end
        ) as earliest_at,
        {{ add_hours('episodes.suspected_at', 'case when episodes.is_date_only and episodes.is_day_start then 24 else 0 end') }} as latest_at,
        coalesce(min(possible.reason), case when episodes.is_date_only then 'date_only' end) as time_reason
    from episodes
    left join {{ ref('int_possible_suspicions') }} as possible
        on
            episodes.definition_id = possible.definition_id
            and episodes.stay_key = possible.stay_key
            and episodes.suspected_at > possible.earliest_at
            and episodes.suspected_at - interval '48' hour <= possible.earliest_at
    group by
        episodes.source, episodes.definition_id, episodes.stay_key, episodes.episode_number, episodes.icu_in_at, episodes.suspected_at,
        episodes.is_date_only, episodes.is_day_start
),

priors as (
    select stay_key, sum(prior_points) as prior_points, min(case when prior_points > 0 then reason end) as prior_reason
    from {{ ref('int_unresolved_scores') }}
    group by stay_key
),

readmissions as (
    select stay_key
    from (
        select stay_key, icu_in_at, lag(ended_at) over (partition by patient_key order by icu_in_at nulls last, stay_key) as previous_end_at
        from {{ ref('int_stays') }}
    ) as stays
    where previous_end_at >= icu_in_at - interval '5' day
),

-- Moving a window that can reach an earlier stay may give it any baseline there.
unresolved_episodes as (
    select
        time_bounds.*,
        time_bounds.time_reason is not null and readmissions.stay_key is not null as is_baseline_unbounded,
        coalesce(priors.prior_points, 0) as prior_points,
        priors.prior_reason
    from time_bounds
    left join readmissions on time_bounds.stay_key = readmissions.stay_key
    left join priors on time_bounds.stay_key = priors.stay_key
    where time_bounds.time_reason is not null or priors.stay_key is not null
)

{{ select_rise_bounds('unresolved_episodes', ['episode_number', 'time_reason', 'is_baseline_unbounded', 'prior_points', 'prior_reason']) }}
