{#
    Bounds on SOFA and its rise around a suspicion whose time is only known to lie between `earliest_at` and `latest_at`, given the
    hours of int_unresolved_hours. One row per row of `suspicions`, which has a source, definition_id, stay_key, icu_in_at
    and these `keys`. The certain window is inside every possible one, and the widest contains them all.
    `earliest_hidden_onset_hour` considers only the hours that have hidden points.
#}
{% macro select_rise_bounds(suspicions, keys) -%}
    {%- set partition = 'definition_id, stay_key, ' ~ keys | join(', ') -%}
    select
        {{ partition }},
        max(hidden_points) as hidden_points,
        min(score_reason) as score_reason,
        max(sofa + hidden_points) as highest_sofa,
        max(sofa + hidden_points - lowest_earlier_sofa) as highest_rise,
        max(case when is_certain then sofa end) as certain_sofa,
        max(case when is_certain then sofa - certain_baseline end) as certain_rise,
        min(case when may_rise_in_hour then onset_hour end) as earliest_onset_hour,
        min(case when may_rise_in_hour and hidden_points > 0 then onset_hour end) as earliest_hidden_onset_hour,
        max(may_open_before_admission) as may_open_before_admission,
        max(opens_before_admission) as opens_before_admission
    from (
        select
            *,
            min(sofa) over earlier as lowest_earlier_sofa,
            min(case when is_certain then sofa + spurious_points end) over earlier as certain_baseline,
            sofa + hidden_points - case
                when sofa_baseline = 'zero' or (sofa_baseline = 'lowest' and may_open_before_admission) then 0
                else min(sofa) over earlier
            end >= 2 as may_rise_in_hour
        from (
            select
                windows.definition_id,
                windows.stay_key,
                {%- for key in keys %}
                windows.{{ key }},
                {%- endfor %}
                scores.hour,
                scores.sofa,
                windows.sofa_baseline,
                {{ choose_onset('windows.onset', 'scores.hour', 'cast(floor(windows.earliest_hour) as integer)') }} as onset_hour,
                coalesce(unresolved.hidden_points, 0) as hidden_points,
                coalesce(unresolved.spurious_points, 0) as spurious_points,
                unresolved.reason as score_reason,
                scores.hour + 1 between windows.latest_hour - windows.hours_before_suspicion
                and windows.earliest_hour + windows.hours_after_suspicion as is_certain,
                windows.earliest_hour < windows.hours_before_suspicion as may_open_before_admission,
                windows.latest_hour < windows.hours_before_suspicion as opens_before_admission
            from (
                select
                    suspicions.*,
                    definitions.score,
                    definitions.sofa_baseline,
                    definitions.onset,
                    definitions.hours_before_suspicion,
                    definitions.hours_after_suspicion,
                    {{ hours_between('suspicions.icu_in_at', 'suspicions.earliest_at') }} as earliest_hour,
                    {{ hours_between('suspicions.icu_in_at', 'suspicions.latest_at') }} as latest_hour
                from {{ suspicions }} as suspicions
                inner join {{ ref('int_definitions') }} as definitions
                    on suspicions.source = definitions.source and suspicions.definition_id = definitions.definition_id
            ) as windows
            inner join {{ ref('int_label_scores') }} as scores on windows.stay_key = scores.stay_key and windows.score = scores.score
            left join {{ ref('int_unresolved_hours') }} as unresolved on scores.stay_key = unresolved.stay_key and scores.hour = unresolved.hour
            where scores.hour + 1 between windows.earliest_hour - windows.hours_before_suspicion and windows.latest_hour + windows.hours_after_suspicion
        ) as window_hours
        window earlier as (partition by {{ partition }} order by hour rows between unbounded preceding and 1 preceding)
    ) as compared
    group by {{ partition }}
{%- endmacro %}


{# Whether a row of select_rise_bounds allows a rise of 2, given the score before ICU admission. #}
{% macro may_rise(bounds, sofa_baseline, prior_score) -%}
    case
        when {{ sofa_baseline }} = 'zero' then {{ bounds }}.highest_sofa >= 2
        else {{ bounds }}.highest_rise >= 2
        or ({{ sofa_baseline }} = 'lowest' and {{ bounds }}.may_open_before_admission and {{ bounds }}.highest_sofa - {{ prior_score }} >= 2)
    end
{%- endmacro %}
