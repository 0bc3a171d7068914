{# As latest_value, for a measurement at a timestamp, where it is faster. Ties are broken by the value, to nine decimals. #}
{% macro latest_number(value, timestamp) %}
    {{- adapter.dispatch('latest_number', 'sepsis_warehouse')(value, timestamp) -}}
{% endmacro %}

{% macro default__latest_number(value, timestamp) -%}
    arg_max({{ value }}, cast(epoch_us({{ timestamp }}) as hugeint) * 2000000000000000000 + cast(greatest(least({{ value }}, 1e9), -1e9) * 1e9 as bigint))
{%- endmacro %}

{% macro spark__latest_number(value, timestamp) -%}
    {{ latest_value(value, timestamp) }}
{%- endmacro %}
