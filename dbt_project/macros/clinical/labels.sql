{# The time or hour of onset under the option `onset`, from those of the SOFA rise and of the suspicion. #}
{% macro choose_onset(onset, rise, suspicion) -%}
    case {{ onset }} when 'sofa_rise' then {{ rise }} when 'suspicion' then {{ suspicion }} else least({{ rise }}, {{ suspicion }}) end
{%- endmacro %}


{#
    One row per definition and stay, with its label from `episodes`, which has the columns of suspected_infection and a
    definition_id. A stay with an episode that certainly qualifies is a case whatever else is unresolved. Its onset is
    resolved if no episode up to the one that gives it has an unknown_reason, and no unresolved record allows an earlier one.
#}
{% macro select_stay_labels(episodes, definition_filter='true') -%}
    with numbered_episodes as (
        select
            *,
            episode_number <= max(case when is_sepsis_episode then episode_number end) over (partition by definition_id, stay_key) as affects_onset
        from {{ episodes }}
    ),

    recorded as (
        select
            definition_id,
            stay_key,
            max(case when is_sepsis_episode then onset_at end) as onset_at,
            max(case when is_sepsis_episode then onset_hour end) as onset_hour,
            max(is_sepsis_episode and is_onset_on_admission) as is_onset_on_admission,
            max(is_sepsis_episode and unknown_reason is not null) as may_have_later_onset,
            max(affects_onset and unknown_reason is not null) as has_unresolved_episode,
            min(case when affects_onset then earliest_onset_hour end) as earliest_onset_hour,
            min(unknown_reason) as unknown_reason
        from numbered_episodes
        group by definition_id, stay_key
    ),

    possible as (
        select
            definition_id,
            stay_key,
            min(case when may_qualify then reason end) as unknown_reason,
            min(earliest_onset_hour) as earliest_onset_hour
        from {{ ref('int_possible_episodes') }}
        where {{ definition_filter }}
        group by definition_id, stay_key
    ),

    stays as (
        select
            eligibility.definition_id,
            eligibility.definition,
            eligibility.stay_key,
            eligibility.is_by_antibiotics_alone,
            case
                when recorded.stay_key is not null then true
                when eligibility.can_show_suspicion and possible.stay_key is null then false
            end as is_suspected,
            recorded.onset_at,
            recorded.onset_hour,
            recorded.is_onset_on_admission,
            recorded.may_have_later_onset,
            recorded.has_unresolved_episode,
            least(recorded.onset_hour, recorded.earliest_onset_hour, possible.earliest_onset_hour) as earliest_onset_hour,
            eligibility.admission_grace_hours,
            coalesce(eligibility.unknown_reason, case
                when recorded.onset_at is null
                    then coalesce(recorded.unknown_reason, possible.unknown_reason, case when eligibility.is_open then 'open_stay' end)
            end) as unknown_reason
        from (select * from {{ ref('int_label_eligibility') }} where {{ definition_filter }}) as eligibility
        left join recorded on eligibility.definition_id = recorded.definition_id and eligibility.stay_key = recorded.stay_key
        left join possible on eligibility.definition_id = possible.definition_id and eligibility.stay_key = possible.stay_key
    )

    select
        definition_id,
        definition,
        stay_key,
        is_by_antibiotics_alone,
        is_suspected,
        case when unknown_reason is null then onset_at is not null end as is_sepsis,
        onset_at,
        onset_hour,
        case when onset_at is not null then not has_unresolved_episode and earliest_onset_hour = onset_hour end as is_onset_resolved,
        case
            when unknown_reason is not null then null
            when onset_at is null or earliest_onset_hour >= admission_grace_hours then false
            when is_onset_on_admission and not may_have_later_onset then true
        end as is_septic_on_admission,
        unknown_reason
    from stays
{%- endmacro %}
