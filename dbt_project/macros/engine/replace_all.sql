{# Replaces every match of a regular expression. #}
{% macro replace_all(text, pattern, replacement) %}
    {{- adapter.dispatch('replace_all', 'sepsis_warehouse')(text, pattern, replacement) -}}
{% endmacro %}

{% macro default__replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ pattern }}, {{ replacement }}, 'g')
{%- endmacro %}

{% macro spark__replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ pattern }}, {{ replacement }})
{%- endmacro %}
