{# Rounds a value to a common precision, since a model could identify a site from the precision that it records. #}
{% macro normalize_precision(name, decimals=none) -%}
    {%- if name.endswith('age_years') -%}
        {#- Ages over 89 are masked, as 90, 91.4 or 100. -#}
        cast(case when {{ name }} > 90 then 90 else floor({{ name }}) end as double)
    {%- elif decimals is none -%}
        {{ name }}
    {%- else -%}
        cast(floor({{ name }} * {{ 10 ** decimals | int }} + 0.5) as double) / {{ 10 ** decimals | int }}
    {%- endif -%}
{%- endmacro %}
