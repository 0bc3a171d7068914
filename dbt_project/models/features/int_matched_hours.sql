-- One row per case at its onset and per control that is matched to it, up to sixteen, under each rule for episodes.
-- A control is in the same source, at the same hour in the ICU, and more than six hours before any onset of its own,
-- so a later case can be one. An hour's candidates are shuffled by md5 and assigned to its cases round-robin: the sample
-- is the same on any engine, is drawn without replacement, and needs no join of every case to every candidate.
with eligible as (
    select
        stays.is_first_episode_only,
        stays.source,
        stays.stay_key,
        stays.stay_id,
        hours.hour as index_hour,
        stays.is_sepsis and hours.hour = stays.onset_hour as is_case
    from {{ ref('int_observations') }} as hours
    inner join {{ ref('int_candidates') }} as stays on hours.stay_key = stays.stay_key
    where
        not stays.is_sepsis
        or (
            stays.is_onset_known
            and (hours.hour = stays.onset_hour or hours.hour < stays.onset_hour - {{ get_label_lead_hours() }})
        )
),

matching_strata as (
    select
        is_first_episode_only,
        source,
        index_hour,
        count(*) as case_count,
        row_number() over (order by is_first_episode_only nulls last, source nulls last, index_hour) as stratum_id
    from eligible
    where is_case
    group by is_first_episode_only, source, index_hour
),

shuffled as (
    select
        eligible.is_first_episode_only,
        eligible.stay_key,
        eligible.index_hour,
        eligible.is_case,
        matching_strata.stratum_id,
        matching_strata.case_count,
        row_number() over (
            partition by matching_strata.stratum_id, eligible.is_case
            order by md5(eligible.stay_id || ':' || cast(eligible.index_hour as string))
        ) - 1 as shuffle_index
    from eligible
    inner join matching_strata
        on
            eligible.is_first_episode_only = matching_strata.is_first_episode_only
            and eligible.source = matching_strata.source
            and eligible.index_hour = matching_strata.index_hour
)

select
    is_first_episode_only,
    stay_key,
    index_hour,
    is_case,
    max(case when is_case then stay_key end) over (partition by stratum_id, shuffle_index % case_count) as case_stay_key,
    case when is_case then 0 else cast(floor(shuffle_index / case_count) as integer) + 1 end as control_rank
from shuffled
where shuffle_index < 16 * case_count
