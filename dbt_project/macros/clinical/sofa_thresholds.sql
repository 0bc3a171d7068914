{# SOFA points for one measurement (Vincent et al. 1996). A missing value gives NULL.
   They are macros because labels, baselines and features all score by them. #}

{% macro sofa_respiration(pao2_fio2_ratio, is_ventilated) -%}
    case
        when {{ pao2_fio2_ratio }} < 100 and {{ is_ventilated }} then 4
        when {{ pao2_fio2_ratio }} < 200 and {{ is_ventilated }} then 3
        when {{ pao2_fio2_ratio }} < 300 then 2
        when {{ pao2_fio2_ratio }} < 400 then 1
        when {{ pao2_fio2_ratio }} is not null then 0
    end
{%- endmacro %}


{% macro sofa_coagulation(platelets) -%}
    case
        when {{ platelets }} < 20 then 4
        when {{ platelets }} < 50 then 3
        when {{ platelets }} < 100 then 2
        when {{ platelets }} < 150 then 1
        when {{ platelets }} is not null then 0
    end
{%- endmacro %}


{% macro sofa_liver(bilirubin) -%}
    case
        when {{ bilirubin }} >= 12 then 4
        when {{ bilirubin }} >= 6 then 3
        when {{ bilirubin }} >= 2 then 2
        when {{ bilirubin }} >= 1.2 then 1
        when {{ bilirubin }} is not null then 0
    end
{%- endmacro %}


{% macro sofa_pressure(mean_arterial_pressure) -%}
    case
        when {{ mean_arterial_pressure }} < 70 then 1
        when {{ mean_arterial_pressure }} is not null then 0
    end
{%- endmacro %}


{% macro get_sofa_drugs() %}
    {{ return(['dobutamine', 'dopamine', 'epinephrine', 'norepinephrine']) }}
{% endmacro %}


{# The rate is in µg/kg/min. An unknown rate scores the drug's lowest band. #}
{% macro sofa_pressor(drug, rate) -%}
    case
        when {{ drug }} = 'dobutamine' then 2
        when {{ drug }} = 'dopamine' then case when {{ rate }} > 15 then 4 when {{ rate }} > 5 then 3 else 2 end
        when {{ rate }} > 0.1 then 4
        else 3
    end
{%- endmacro %}


{% macro sofa_cns(gcs) -%}
    case
        when {{ gcs }} < 6 then 4
        when {{ gcs }} < 10 then 3
        when {{ gcs }} < 13 then 2
        when {{ gcs }} < 15 then 1
        when {{ gcs }} is not null then 0
    end
{%- endmacro %}


{% macro sofa_creatinine(creatinine) -%}
    case
        when {{ creatinine }} >= 5 then 4
        when {{ creatinine }} >= 3.5 then 3
        when {{ creatinine }} >= 2 then 2
        when {{ creatinine }} >= 1.2 then 1
        when {{ creatinine }} is not null then 0
    end
{%- endmacro %}


{% macro sofa_urine(urine_ml_per_day) -%}
    case
        when {{ urine_ml_per_day }} < 200 then 4
        when {{ urine_ml_per_day }} < 500 then 3
        when {{ urine_ml_per_day }} is not null then 0
    end
{%- endmacro %}
