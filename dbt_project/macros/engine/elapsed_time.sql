{% macro seconds_between(earlier, later) %}
    {{- adapter.dispatch('seconds_between', 'sepsis_warehouse')(earlier, later) -}}
{% endmacro %}

{% macro default__seconds_between(earlier, later) -%}
    date_diff('second', {{ earlier }}, {{ later }})
{%- endmacro %}

{% macro spark__seconds_between(earlier, later) -%}
    timestampdiff(second, {{ earlier }}, {{ later }})
{%- endmacro %}


{# A fractional number, negative if `later` comes first. #}
{% macro hours_between(earlier, later) -%}
    (cast({{ seconds_between(earlier, later) }} as double) / 3600)
{%- endmacro %}


{# Hour h covers [origin + h, origin + h + 1). #}
{% macro get_hour_index(origin, timestamp) -%}
    cast(floor({{ hours_between(origin, timestamp) }}) as integer)
{%- endmacro %}


{% macro add_hours(timestamp, whole_hours) -%}
    ({{ timestamp }} + ({{ whole_hours }}) * interval '1' hour)
{%- endmacro %}
