{# The latest value in a window's frame that is not NULL. #}
{% macro last_non_null(value, window) %}
    {{- adapter.dispatch('last_non_null', 'sepsis_warehouse')(value, window) -}}
{% endmacro %}

{% macro default__last_non_null(value, window) -%}
    last_value({{ value }} ignore nulls) over {{ window }}
{%- endmacro %}

{% macro spark__last_non_null(value, window) -%}
    last_value({{ value }}) ignore nulls over {{ window }}
{%- endmacro %}
