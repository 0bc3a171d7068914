{# Rounds to six decimals, identically on every engine. Unrounded, 84 / 0.28 would fall below a threshold of 300. #}
{% macro round_float_error(value) -%}
    (cast(floor(({{ value }}) * 1000000 + 0.5) as double) / 1000000)
{%- endmacro %}


{# The limit in a lab result such as "<5" or "GREATER THAN 150", else NULL. #}
{% macro parse_reported_limit(text) -%}
    try_cast(regexp_extract(upper({{ text }}), '^(<|>|LESS THAN|GREATER THAN)=? *([0-9.]+)', 2) as double)
{%- endmacro %}


{# Such as "platelets 72 ×10³/µL". A rate just above a threshold must not be shown as the threshold, so small numbers keep their decimals. #}
{% macro format_measurement(label, value, unit=none) -%}
    '{{ label }} ' || regexp_replace(cast(case when {{ value }} < 20 then {{ value }} else floor({{ value }}) end as string), '[.]0$', '')
    {%- if unit %} || ' {{ unit }}'{% endif %}
{%- endmacro %}
