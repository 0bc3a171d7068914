{# The rule of int_gcs. Labels apply it in order of measurement, and features in the order in which values became known. #}

{% macro get_gcs_variables() %}
    {{ return(['gcs', 'gcs_eye', 'gcs_verbal', 'gcs_motor', 'intubated']) }}
{% endmacro %}


{# Aggregates `events`, joined to their `texts`, to the columns of one assessment. Intubation is encoded as a verbal response of 0. #}
{% macro aggregate_gcs_columns() -%}
    min(case when events.variable = 'gcs' then events.value end) as total,
    min(case when events.variable = 'gcs_eye' then events.value end) as eye,
    min(case when events.variable = 'gcs_motor' then events.value end) as motor,
    min(case when texts.meaning = 'intubated' then 0 when events.variable = 'gcs_verbal' then events.value end) as verbal,
    max(case when events.variable = 'intubated' then texts.meaning = 'intubated' end) as has_tube,
    max(events.variable <> 'intubated' and (events.value is not null or texts.meaning = 'intubated')) as is_assessed
{%- endmacro %}


{# The row's own value, else that of the newest measurement among the preceding rows. #}
{% macro carry_forward(value) -%}
    coalesce({{ value }}, {{ value_at_highest(value, 'recency', 'cumulative') }})
{%- endmacro %}


{# Scores `assessments`, each of which sees only those that count from its own `hour` or an earlier one. #}
{% macro score_gcs(assessments) -%}
    {%- set cumulative = 'partition by stay_key order by hour, measured_at rows between unbounded preceding and current row' -%}
    with ranked as (
        select
            *,
            -- Nothing is carried from a version that the next row completes.
            case
                when coalesce(lead(measured_at) over (partition by stay_key order by hour, measured_at) <> measured_at, true)
                    then row_number() over (partition by stay_key order by measured_at, hour)
            end as recency
        from {{ assessments }}
    ),

    with_intubation as (
        select
            *,
            case
                when verbal is not null and verbal <> 1 then verbal = 0
                when {{ carry_forward('has_tube') }} then verbal is not null or coalesce(total, 3) <= 11
                when verbal is not null or not {{ carry_forward('has_tube') }} then false
            end as indicates_intubation
        from ranked
        window cumulative as ({{ cumulative }})
    ),

    imputed as (
        select
            stay_key,
            measured_at,
            hour,
            recency,
            is_assessed,
            total is null and eye + verbal + motor is null as is_partial,
            case when total is null and {{ carry_forward('verbal') }} is null then motor end as motor_alone,
            coalesce({{ carry_forward('indicates_intubation') }}, false) as is_intubated,
            coalesce(
                case when eye + verbal + motor is null then total end,
                coalesce({{ carry_forward('eye') }}, 4) + greatest(coalesce({{ carry_forward('verbal') }}, 5), 1) + coalesce({{ carry_forward('motor') }}, 6)
            ) as charted_gcs
        from with_intubation
        where coalesce(total, eye, verbal, motor) is not null
        window cumulative as ({{ cumulative }})
    ),

    with_option as (
        select imputed.*, options.intubated_gcs
        from imputed
        inner join {{ ref('int_organ_options') }} as options on imputed.stay_key = options.stay_key
    )

    select
        stay_key,
        measured_at,
        hour,
        is_partial,
        motor_alone,
        is_intubated,
        charted_gcs,
        case
            when not is_intubated or intubated_gcs = 'as_charted' then charted_gcs
            when intubated_gcs = 'normal' then 15
            else coalesce({{ carry_forward('case when not is_intubated then charted_gcs end') }}, 15)
        end as gcs
    from with_option
    where is_assessed
    window cumulative as ({{ cumulative }})
{%- endmacro %}
