{# SOFA-2 points for one measurement (Ranzani et al. 2025). A missing value gives NULL. #}

{% macro sofa2_gcs(gcs) -%}
    case
        when {{ gcs }} <= 5 then 4
        when {{ gcs }} <= 8 then 3
        when {{ gcs }} <= 12 then 2
        when {{ gcs }} <= 14 then 1
        when {{ gcs }} is not null then 0
    end
{%- endmacro %}


{% macro sofa2_motor(motor_response) -%}
    case
        when {{ motor_response }} <= 2 then 4
        when {{ motor_response }} <= 3 then 3
        when {{ motor_response }} <= 4 then 2
        when {{ motor_response }} <= 5 then 1
        when {{ motor_response }} is not null then 0
    end
{%- endmacro %}


{% macro sofa2_pao2(ratio, is_supported) -%}
    case
        when {{ ratio }} <= 75 and {{ is_supported }} then 4
        when {{ ratio }} <= 150 and {{ is_supported }} then 3
        when {{ ratio }} <= 225 then 2
        when {{ ratio }} <= 300 then 1
        when {{ ratio }} is not null then 0
    end
{%- endmacro %}


{% macro sofa2_spo2(ratio, is_supported) -%}
    case
        when {{ ratio }} <= 120 and {{ is_supported }} then 4
        when {{ ratio }} <= 200 and {{ is_supported }} then 3
        when {{ ratio }} <= 250 then 2
        when {{ ratio }} <= 300 then 1
        when {{ ratio }} is not null then 0
    end
{%- endmacro %}


{% macro sofa2_liver(bilirubin) -%}
    case
        when {{ bilirubin }} > 12 then 4
        when {{ bilirubin }} > 6 then 3
        when {{ bilirubin }} > 3 then 2
        when {{ bilirubin }} > 1.2 then 1
        when {{ bilirubin }} is not null then 0
    end
{%- endmacro %}


{% macro sofa2_creatinine(creatinine) -%}
    case
        when {{ creatinine }} > 3.5 then 3
        when {{ creatinine }} > 2 then 2
        when {{ creatinine }} > 1.2 then 1
        when {{ creatinine }} is not null then 0
    end
{%- endmacro %}


{% macro sofa2_hemostasis(platelets) -%}
    case
        when {{ platelets }} <= 50 then 4
        when {{ platelets }} <= 80 then 3
        when {{ platelets }} <= 100 then 2
        when {{ platelets }} <= 150 then 1
        when {{ platelets }} is not null then 0
    end
{%- endmacro %}
