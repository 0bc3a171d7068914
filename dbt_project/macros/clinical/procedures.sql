{# The end of a procedure, whose event has its duration as the value. NULL unless that is a possible number of hours. #}
{% macro procedure_end(started_at, duration_hours) -%}
    case
        when {{ duration_hours }} > 0 and {{ duration_hours }} <= 25000
            then {{ started_at }} + cast(floor({{ duration_hours }} * 60 + 0.5) as integer) * interval '1' minute
    end
{%- endmacro %}
