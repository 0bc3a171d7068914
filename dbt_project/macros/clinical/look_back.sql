{# The window of SOFA, qSOFA and SIRS: the 24 hours ending with this one, over rows with no hour missing. #}
{% macro last_24_hours() -%}
    (partition by stay_key order by hour rows between 23 preceding and current row)
{%- endmacro %}
