{# Aggregates a group to its non-NULL value with the highest `sort_key`; of several there, the highest. #}
{% macro latest_value(value, sort_key) %}
    {{- adapter.dispatch('latest_value', 'sepsis_warehouse')(value, sort_key) -}}
{% endmacro %}

{% macro default__latest_value(value, sort_key) -%}
    struct_extract(max(row({{ sort_key }}, {{ value }})) filter (where {{ value }} is not null), 2)
{%- endmacro %}

{% macro spark__latest_value(value, sort_key) -%}
    max(case when {{ value }} is not null then named_struct('sort_key', {{ sort_key }}, 'value', {{ value }}) end).value
{%- endmacro %}
