{# Puts a space before and after every match of a regular expression. #}
{% macro pad_matches(text, pattern) %}
    {{- adapter.dispatch('pad_matches', 'sepsis_warehouse')(text, pattern) -}}
{% endmacro %}

{% macro default__pad_matches(text, pattern) -%}
    regexp_replace({{ text }}, {{ pattern }}, ' \0 ', 'g')
{%- endmacro %}

{% macro spark__pad_matches(text, pattern) -%}
    regexp_replace({{ text }}, {{ pattern }}, ' $0 ')
{%- endmacro %}
