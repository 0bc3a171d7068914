{# The rule of int_blood_gases. Labels apply it to a stay's last revisions, and features to what was known in each hour. #}

{% macro get_gas_variables() %}
    {{ return(['pao2', 'paco2', 'sao2', 'gas_fio2']) }}
{% endmacro %}


{% macro get_ventilation_lapse_hours() %}
    {{ return(8) }}
{% endmacro %}


{# Aggregates `events`, joined to their `texts`, to the columns of one gas. #}
{% macro aggregate_gas_columns() -%}
    {%- for variable in get_gas_variables() %}
    max(case when events.variable = '{{ variable }}' then events.value end) as {{ variable }},
    {%- endfor %}
    min(case when texts.meaning = 'arterial' then 1 when texts.variable = 'specimen_type' then 0 end) = 1 as is_labelled_arterial
{%- endmacro %}


{#
    The rows of `gases`, with is_arterial, fio2, is_ventilated and pao2_fio2_ratio. `settings` has measured_at, fio2,
    is_ventilated and is_stated. The columns `keys` identify a timeline.
#}
{% macro describe_gases(gases, settings, keys) -%}
    {%- set key = keys | join(', ') -%}
    with timeline as (
        select
            {{ key }},
            measured_at,
            max(fio2) as fio2,
            max(is_ventilated) as is_ventilated,
            max(is_stated) as is_stated
        from (
            select {{ key }}, measured_at, fio2, is_ventilated, is_stated from {{ settings }}
            union all
            select {{ key }}, measured_at, null as fio2, null as is_ventilated, false as is_stated from {{ gases }}
        ) as entries
        group by {{ key }}, measured_at
    ),

    states as (
        select
            {{ key }},
            measured_at,
            {{ last_non_null('fio2', 'cumulative') }} as fio2,
            max(case when fio2 is not null then measured_at end) over cumulative as fio2_at,
            {{ last_non_null('is_ventilated', 'cumulative') }} as is_ventilated,
            max(case when is_ventilated then measured_at end) over cumulative as ventilated_at,
            {{ last_non_null('case when is_stated or not is_ventilated then is_ventilated end', 'cumulative') }} as is_stated_on
        from timeline
        window cumulative as (partition by {{ key }} order by measured_at rows between unbounded preceding and current row)
    ),

    with_settings as (
        select
            gases.*,
            coalesce(gases.is_labelled_arterial, gases.pao2 >= 70, false) as is_arterial,
            coalesce(gases.gas_fio2, case when states.fio2_at >= gases.measured_at - interval '4' hour then states.fio2 end) as fio2,
            coalesce(
                states.is_stated_on
                or (states.is_ventilated and states.ventilated_at >= gases.measured_at - interval '{{ get_ventilation_lapse_hours() }}' hour),
                false
            ) as is_ventilated
        from {{ gases }} as gases
        inner join states on {% for name in keys %}gases.{{ name }} = states.{{ name }} and {% endfor %}gases.measured_at = states.measured_at
    )

    select
        *,
        -- Inspired gas at sea level has 760 mmHg, less 47 of water vapour.
        case when is_arterial and pao2 <= fio2 * (760 - 47) then {{ round_float_error('pao2 / nullif(fio2, 0)') }} end as pao2_fio2_ratio
    from with_settings
{%- endmacro %}
