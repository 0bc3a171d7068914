{# Bedside screens. A criterion that was not measured counts as not met. #}

{# qSOFA, 0 to 3 (Seymour et al. 2016). #}
{% macro qsofa(respiratory_rate, systolic_pressure, gcs) -%}
    (
        case when {{ respiratory_rate }} >= 22 then 1 else 0 end
        + case when {{ systolic_pressure }} <= 100 then 1 else 0 end
        + case when {{ gcs }} < 15 then 1 else 0 end
    )
{%- endmacro %}


{# SIRS, 0 to 4 (Bone et al. 1992). #}
{% macro sirs(temperature, heart_rate, respiratory_rate, paco2, wbc, bands='null') -%}
    (
        case when {{ temperature }} < 36 or {{ temperature }} > 38 then 1 else 0 end
        + case when {{ heart_rate }} > 90 then 1 else 0 end
        + case when {{ respiratory_rate }} > 20 or {{ paco2 }} < 32 then 1 else 0 end
        + case when {{ wbc }} < 4 or {{ wbc }} > 12 or {{ bands }} > 10 then 1 else 0 end
    )
{%- endmacro %}
