{# Points from the columns VARIABLE_`suffix`, where `suffix` is carried or before. A missing value scores 0. #}
{% macro score_labs(suffix) -%}
    (
        coalesce({{ sofa_coagulation('platelets_' ~ suffix) }}, 0)
        + coalesce({{ sofa_liver('bilirubin_' ~ suffix) }}, 0)
        + coalesce({{ sofa_creatinine('creatinine_' ~ suffix) }}, 0)
    )
{%- endmacro %}


{# Hourly files have no PaO2, so SpO2/FiO2 substitutes, with the thresholds of the modified SOFA (Grissom et al. 2010). #}
{% macro score_oxygenation(suffix) -%}
    {%- set ratio = 'spo2_' ~ suffix ~ ' / nullif(fio2_' ~ suffix ~ ', 0)' -%}
    case when {{ ratio }} < 151 then 4 when {{ ratio }} < 236 then 3 when {{ ratio }} < 316 then 2 when {{ ratio }} < 401 then 1 else 0 end
{%- endmacro %}
