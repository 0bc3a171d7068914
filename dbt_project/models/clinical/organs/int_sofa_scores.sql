-- One row per stay and ICU hour: SOFA's six components and their input values (Vincent et al. 1996).
-- Each is the worst of the 24 hours ending with this one. What was never measured scores 0.
-- With no platelets, bilirubin, creatinine or GCS in 24 hours, the last one is carried forward under the option carry_last_value.
-- A value is dated at its measurement. Models must wait until it is stored, and read int_known_sofa.
{{ config(materialized='recorded_view') }}

with measured as (
    select
        stay_key,
        hour,
        min(case when variable = 'ventilated_ratio' then value end) as ventilated_ratio,
        min(case when variable = 'unventilated_ratio' then value end) as unventilated_ratio,
        min(case when variable = 'platelets' then value end) as platelets,
        max(case when variable = 'bilirubin' then value end) as bilirubin,
        min(case when variable = 'gcs' then value end) as gcs,
        max(case when variable = 'creatinine' then value end) as creatinine,
        {{ latest_number("case when variable = 'platelets' then value end", 'measured_at') }} as last_platelets,
        {{ latest_number("case when variable = 'bilirubin' then value end", 'measured_at') }} as last_bilirubin,
        {{ latest_number("case when variable = 'gcs' then value end", 'measured_at') }} as last_gcs,
        {{ latest_number("case when variable = 'creatinine' then value end", 'measured_at') }} as last_creatinine
    from {{ ref('int_organ_readings') }}
    group by stay_key, hour
),

rolling_extremes as (
    select
        bedside.*,
        min(ventilated_ratio) over last_day as ventilated_ratio,
        min(unventilated_ratio) over last_day as unventilated_ratio,
        coalesce(min(platelets) over last_day, case when carry_last_value then {{ last_non_null('last_platelets', 'cumulative') }} end) as platelets,
        coalesce(max(bilirubin) over last_day, case when carry_last_value then {{ last_non_null('last_bilirubin', 'cumulative') }} end) as bilirubin,
        coalesce(min(gcs) over last_day, case when carry_last_value then {{ last_non_null('last_gcs', 'cumulative') }} end) as gcs,
        coalesce(max(creatinine) over last_day, case when carry_last_value then {{ last_non_null('last_creatinine', 'cumulative') }} end) as creatinine
    from {{ ref('int_bedside_hours') }} as bedside
    inner join {{ ref('int_organ_options') }} as options on bedside.stay_key = options.stay_key
    left join measured on bedside.stay_key = measured.stay_key and bedside.hour = measured.hour
    window
        last_day as (partition by bedside.stay_key order by bedside.hour rows 23 preceding),
        cumulative as (partition by bedside.stay_key order by bedside.hour rows unbounded preceding)
),

components as (
    select
        *,
        greatest(
            {{ sofa_respiration('ventilated_ratio', 'true') }}, {{ sofa_respiration('unventilated_ratio', 'false') }}, 0
        ) as respiration,
        coalesce({{ sofa_coagulation('platelets') }}, 0) as coagulation,
        coalesce({{ sofa_liver('bilirubin') }}, 0) as liver,
        coalesce(pressor_points, {{ sofa_pressure('mean_arterial_pressure') }}, 0) as cardiovascular,
        coalesce({{ sofa_cns('gcs') }}, 0) as cns,
        greatest({{ sofa_creatinine('creatinine') }}, {{ sofa_urine('urine_ml_per_day') }}, 0) as renal
    from rolling_extremes
    where hour >= 0
)

select
    *,
    respiration + coagulation + liver + cardiovascular + cns + renal as sofa,
    case
        when respiration > 2 then ventilated_ratio else least(ventilated_ratio, unventilated_ratio)
    end as pao2_fio2_ratio
from components
