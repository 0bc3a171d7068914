-- One row per definition, stay and episode: its onset if it qualifies, and whether it is the stay's sepsis.
-- A SOFA rise is dated at the end of its hour, so that nothing is dated before its evidence.
-- No episode gives a label to a stay that is not evaluable. An episode has an `unknown_reason` if an unresolved record could
-- remove its rise or create one, and a stay is septic only if some episode qualifies without one.
-- One sepsis counts once. After a transfer, with an hour at most between stays, an episode whose window overlaps that of an
-- earlier stay's sepsis continues it: it makes the stay neither a case nor a control.
{{ config(materialized='recorded_view') }}

{% set prior_score = 'coalesce(rises.prior_score, 0)' %}

with stay_intervals as (
    select stay_key, patient_key, icu_in_at as started_at, ended_at from {{ ref('int_stays') }}
),

transfers as (
    {{ add_run_start('stay_intervals', 'patient_key', longest_gap_hours=get_max_transfer_gap_hours(), name='first_icu_in_at') }}
),

evaluated as (
    select
        episodes.*,
        transfers.first_icu_in_at,
        rises.prior_platelets,
        rises.prior_bilirubin,
        rises.prior_creatinine,
        rises.baseline_hour,
        rises.baseline_sofa,
        rises.rise_hour,
        rises.sofa,
        rises.sofa_rise,
        definitions.onset,
        definitions.admission_grace_hours,
        definitions.hours_before_suspicion + definitions.hours_after_suspicion as window_hours,
        coalesce(rises.sofa_rise >= 2, false) as has_rise,
        case
            when bounds.stay_key is null then null
            when rises.sofa_rise >= 2 then case
                when definitions.sofa_baseline = 'zero' and bounds.certain_sofa >= 2 then null
                when bounds.certain_rise >= 2 then null
                when
                    definitions.sofa_baseline = 'lowest'
                    and bounds.opens_before_admission
                    and not bounds.is_baseline_unbounded
                    and bounds.certain_sofa - greatest(rises.baseline_sofa, {{ prior_score }} + bounds.prior_points) >= 2
                    then null
                else coalesce(bounds.time_reason, case when bounds.opens_before_admission then bounds.prior_reason end, bounds.score_reason)
            end
            when bounds.hidden_points > 0 and coalesce(rises.sofa_rise, 0) + bounds.hidden_points >= 2 then bounds.score_reason
            when bounds.prior_reason = 'unresolved_value' and bounds.may_open_before_admission and {{ prior_score }} > 0 then bounds.prior_reason
            when {{ may_rise('bounds', 'definitions.sofa_baseline', prior_score) }} then bounds.time_reason
        end as rise_unknown_reason,
        bounds.earliest_onset_hour as possible_onset_hour,
        bounds.earliest_hidden_onset_hour,
        eligibility.is_evaluable and (definitions.episodes = 'any' or episodes.episode_number = 1) as is_considered,
        {{ get_hour_index('episodes.icu_in_at', 'episodes.suspected_at') }} as suspected_hour
    from {{ ref('int_episodes') }} as episodes
    inner join {{ ref('int_definitions') }} as definitions
        on episodes.source = definitions.source and episodes.definition_id = definitions.definition_id
    inner join transfers on episodes.stay_key = transfers.stay_key
    inner join {{ ref('int_label_eligibility') }} as eligibility on episodes.definition_id = eligibility.definition_id and episodes.stay_key = eligibility.stay_key
    left join {{ ref('int_episode_rises') }} as rises
        on
            episodes.definition_id = rises.definition_id
            and episodes.stay_key = rises.stay_key
            and episodes.episode_number = rises.episode_number
    left join {{ ref('int_episode_bounds') }} as bounds
        on
            episodes.definition_id = bounds.definition_id
            and episodes.stay_key = bounds.stay_key
            and episodes.episode_number = bounds.episode_number
    where episodes.episode_number is not null
),

with_earlier_sepsis as (
    select
        *,
        coalesce(
            max(case when has_rise and is_considered and rise_unknown_reason is null then suspected_at end) over earlier_stays
            >= {{ add_hours('suspected_at', '-window_hours') }},
            false
        ) as continues_earlier_sepsis
    from evaluated
    window earlier_stays as (
        partition by definition_id, patient_key, first_icu_in_at order by icu_in_at nulls last
        range between unbounded preceding and interval '1' second preceding
    )
),

qualified as (
    select
        *,
        has_rise and not continues_earlier_sepsis as qualifies,
        case when not is_considered then null when continues_earlier_sepsis then 'continued_sepsis' else rise_unknown_reason end as unknown_reason,
        case
            when continues_earlier_sepsis then null
            when rise_unknown_reason is not null then possible_onset_hour
            when has_rise then earliest_hidden_onset_hour
        end as earliest_onset_hour,
        case when has_rise and not continues_earlier_sepsis then {{ add_hours('icu_in_at', 'rise_hour + 1') }} end as sofa_rise_at
    from with_earlier_sepsis
),

with_onset as (
    select
        *,
        case when qualifies then {{ choose_onset('onset', 'sofa_rise_at', 'suspected_at') }} end as onset_at,
        case when qualifies then {{ choose_onset('onset', 'rise_hour', 'suspected_hour') }} end as onset_hour,
        case
            when max(qualifies and is_considered and unknown_reason is null) over stays
                then min(case when qualifies and is_considered then episode_number end) over stays
        end as sepsis_episode_number
    from qualified
    window stays as (partition by definition_id, stay_key)
)

select
    *,
    coalesce(episode_number = sepsis_episode_number, false) as is_sepsis_episode,
    coalesce(onset_hour < admission_grace_hours, false) as is_onset_on_admission
from with_onset
