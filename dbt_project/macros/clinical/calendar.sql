{% macro start_of_day(timestamp) -%}
    cast(cast({{ timestamp }} as date) as timestamp)
{%- endmacro %}


{% macro start_of_month(timestamp) -%}
    cast(date_trunc('month', {{ timestamp }}) as timestamp)
{%- endmacro %}
