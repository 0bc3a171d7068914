{# The rule of int_urine_hours. Labels apply it by the hour of measurement, and features by the hour in which an output became known. #}

{# An output that counts from a later `hour_column` than a newer one adds its volume, since its time is already covered. #}
{% macro sum_urine_by_hour(events, hour_column) -%}
    with entries as (
        select
            stay_key,
            {{ hour_column }} as hour,
            measured_at,
            sum(case when variable = 'urine_output' then value end) as urine_ml,
            max(variable <> 'urine_output' and value > 0) as is_irrigated
        from {{ events }}
        where variable in ('urine_output', 'bladder_irrigation', 'unmeasured_urine') and value is not null
        group by stay_key, {{ hour_column }}, measured_at
    ),

    with_previous_output as (
        select
            *,
            measured_at > min(case when urine_ml is not null then measured_at end) over earlier as follows_first,
            max(case when urine_ml is not null then measured_at end) over earlier as previous_at
        from entries
        window earlier as (partition by stay_key order by hour, measured_at rows between unbounded preceding and 1 preceding)
    )

    select
        stay_key,
        hour,
        sum(case when follows_first then urine_ml end) as urine_ml,
        sum(
            case
                when follows_first and urine_ml is not null
                    then least(greatest({{ seconds_between('previous_at', 'measured_at') }}, 0), 13 * 3600)
            end
        ) as covered_seconds,
        max(is_irrigated) as is_irrigated
    from with_previous_output
    group by stay_key, hour
{%- endmacro %}


{# mL a day over a window of those hours, if they cover 22 hours or more with no bladder irrigation. #}
{% macro daily_urine_rate(window) -%}
    case
        when sum(covered_seconds) over {{ window }} >= 22 * 3600 and not max(is_irrigated) over {{ window }}
            then {{ round_float_error('sum(urine_ml) over ' ~ window ~ ' * 24 * 3600 / sum(covered_seconds) over ' ~ window) }}
    end
{%- endmacro %}
