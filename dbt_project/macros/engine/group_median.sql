{# A group's median. Over millions of groups DuckDB's own runs out of memory, whereas lists can spill to disk. #}
{% macro group_median(value) %}
    {{- adapter.dispatch('group_median', 'sepsis_warehouse')(value) -}}
{% endmacro %}

{% macro default__group_median(value) -%}
    list_median(list({{ value }}))
{%- endmacro %}

{% macro spark__group_median(value) -%}
    median({{ value }})
{%- endmacro %}
