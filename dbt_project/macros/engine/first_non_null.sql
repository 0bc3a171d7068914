{# The earliest value in a window's frame that is not NULL. #}
{% macro first_non_null(value, window) %}
    {{- adapter.dispatch('first_non_null', 'sepsis_warehouse')(value, window) -}}
{% endmacro %}

{% macro default__first_non_null(value, window) -%}
    first_value({{ value }} ignore nulls) over {{ window }}
{%- endmacro %}

{% macro spark__first_non_null(value, window) -%}
    first_value({{ value }}) ignore nulls over {{ window }}
{%- endmacro %}
