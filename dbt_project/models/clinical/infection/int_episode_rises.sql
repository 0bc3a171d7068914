-- One row per definition, stay and episode: whether SOFA rose 2 points above its baseline (Singer et al. 2016).
-- An hour is in the episode's window if its end is. The row describes the first hour that qualifies or, if
-- none does, the first with the largest rise.
-- The lowest baseline is the lowest total earlier in the window. Before ICU admission the total is that of the
-- last platelets, bilirubin and creatinine in the year before the window opens, or that of an earlier ICU stay where the
-- window reaches one. baseline_hour is then NULL.
{{ config(materialized='recorded_view') }}

with prior_totals as (
    select
        definition_id,
        stay_key,
        episode_number,
        cast(sum(points) as integer) as prior_score,
        max(case when variable = 'platelets' then value end) as prior_platelets,
        max(case when variable = 'bilirubin' then value end) as prior_bilirubin,
        max(case when variable = 'creatinine' then value end) as prior_creatinine
    from {{ ref('int_prior_labs') }}
    group by definition_id, stay_key, episode_number
),

-- What prior labs add to an hour that serves as baseline, because the stay has not yet measured them.
prior_additions as (
    select
        labs.definition_id,
        labs.stay_key,
        labs.episode_number,
        scores.hour,
        sum({{ count_unmeasured_points('labs', 'scores') }}) as added_score
    from {{ ref('int_prior_labs') }} as labs
    inner join {{ ref('int_label_scores') }} as scores on labs.stay_key = scores.stay_key and labs.score = scores.score
    where labs.points > 0 and coalesce(scores.hour < labs.replaced_in_hour, true)
    group by labs.definition_id, labs.stay_key, labs.episode_number, scores.hour
),

window_hours as (
    select
        windows.definition_id,
        windows.stay_key,
        windows.episode_number,
        windows.sofa_baseline,
        priors.prior_score,
        priors.prior_platelets,
        priors.prior_bilirubin,
        priors.prior_creatinine,
        sofa.hour,
        sofa.sofa,
        least(
            carried.sofa,
            case when windows.opens_hour < 0 and not coalesce(carried.covers_window_start, false) then coalesce(priors.prior_score, 0) end
        ) as sofa_before_admission,
        sofa.sofa + cast(coalesce(additions.added_score, 0) as integer) as sofa_as_baseline
    from {{ ref('int_episode_windows') }} as windows
    left join prior_totals as priors
        on
            windows.definition_id = priors.definition_id
            and windows.stay_key = priors.stay_key
            and windows.episode_number = priors.episode_number
    left join {{ ref('int_carried_baselines') }} as carried
        on
            windows.definition_id = carried.definition_id
            and windows.stay_key = carried.stay_key
            and windows.episode_number = carried.episode_number
    inner join {{ ref('int_label_scores') }} as sofa on windows.stay_key = sofa.stay_key and windows.score = sofa.score
    left join prior_additions as additions
        on
            windows.definition_id = additions.definition_id
            and windows.stay_key = additions.stay_key
            and windows.episode_number = additions.episode_number
            and sofa.hour = additions.hour
    where sofa.hour + 1 between windows.opens_hour and windows.closes_hour
),

with_baseline as (
    select
        *,
        case sofa_baseline
            when 'lowest' then least(sofa_before_admission, min(sofa_as_baseline) over earlier)
            when 'first' then coalesce(first_value(sofa) over earlier, sofa)
            else 0
        end as baseline_sofa
    from window_hours
    window earlier as (partition by definition_id, stay_key, episode_number order by hour rows between unbounded preceding and 1 preceding)
),

with_baseline_hour as (
    select
        *,
        case sofa_baseline
            when 'lowest' then max(case when sofa_as_baseline > baseline_sofa then null else hour end) over earlier
            when 'first' then coalesce(min(hour) over earlier, hour)
        end as baseline_hour
    from with_baseline
    window earlier as (partition by definition_id, stay_key, episode_number order by hour rows between unbounded preceding and 1 preceding)
),

ranked as (
    select
        *,
        row_number() over (
            partition by definition_id, stay_key, episode_number
            order by case when sofa - baseline_sofa > 2 then 2 else sofa - baseline_sofa end desc nulls last, hour
        ) as hour_rank
    from with_baseline_hour
)

select
    definition_id,
    stay_key,
    episode_number,
    prior_score,
    prior_platelets,
    prior_bilirubin,
    prior_creatinine,
    baseline_hour,
    baseline_sofa,
    hour as rise_hour,
    sofa,
    sofa - baseline_sofa as sofa_rise
from ranked
where hour_rank = 1
