{# The value in a window's frame that is not NULL and has the highest `rank`. Rows whose rank is NULL are ignored. #}
{% macro value_at_highest(value, rank, window) %}
    {{- adapter.dispatch('value_at_highest', 'sepsis_warehouse')(value, rank, window) -}}
{% endmacro %}

{% macro default__value_at_highest(value, rank, window) -%}
    arg_max({{ value }}, {{ rank }}) over {{ window }}
{%- endmacro %}

{% macro spark__value_at_highest(value, rank, window) -%}
    max_by({{ value }}, case when {{ value }} is not null then {{ rank }} end) over {{ window }}
{%- endmacro %}
