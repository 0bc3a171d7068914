{# How long before onset the early task's label turns 1 (Reyna et al. 2020). #}
{% macro get_label_lead_hours() %}
    {{ return(6) }}
{% endmacro %}


{# How long after onset the early task's rows end, as the challenge's records do. #}
{% macro get_hours_kept_after_onset() %}
    {{ return(3) }}
{% endmacro %}
