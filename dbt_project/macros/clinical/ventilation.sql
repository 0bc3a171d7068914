{# The rule of int_ventilation, which features apply to the events that were known in each hour. #}

{% macro get_ventilation_variables() %}
    {{ return(['ventilator_setting', 'non_invasive_setting', 'ventilator_mode', 'oxygen_device', 'airway_event', 'extubation', 'ventilated']) }}
{% endmacro %}


{# The precedence of one event, as int_ventilation lists it. NULL if it says nothing about ventilation. #}
{% macro ventilation_precedence(variable, value, meaning) -%}
    case
        when {{ variable }} = 'extubation' or {{ meaning }} = 'extubated' then 1
        when {{ meaning }} = 'positive_pressure_device' then 2
        when {{ meaning }} = 'plain_oxygen' then 3
        when {{ meaning }} = 'ventilated' or ({{ variable }} in ('ventilator_setting', 'non_invasive_setting') and {{ value }} > 0) then 4
    end
{%- endmacro %}


{# Aggregates the events with the same time. #}
{% macro is_ventilated_by(precedence) -%}
    min({{ precedence }}) in (2, 4)
{%- endmacro %}
