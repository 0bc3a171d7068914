-- One row per source and input of SOFA that none of its stays has.
{{ config(materialized='ephemeral') }}

with counts as (
    select
        stays.source,
        count(distinct stays.stay_key) as stay_count,
        count(hours.pao2_fio2_ratio) as ratio_count,
        count(hours.platelets) as platelet_count,
        count(hours.bilirubin) as bilirubin_count,
        count(hours.mean_arterial_pressure) as pressure_count,
        count(case when hours.cardiovascular > 1 then 1 end) as infusion_count,
        count(hours.gcs) as gcs_count,
        count(hours.creatinine) as creatinine_count,
        count(hours.urine_ml_per_day) as urine_count
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('int_sofa_hours') }} as hours on stays.stay_key = hours.stay_key
    group by stays.source
)

-- noqa: disable=AL03,LT11
select source, stay_count, 'respiration' as component, 'no PaO2 with an FiO2' as reason from counts where ratio_count = 0
union all select source, stay_count, 'coagulation', 'no platelet count' from counts where platelet_count = 0
union all select source, stay_count, 'liver', 'no bilirubin' from counts where bilirubin_count = 0
union all select source, stay_count, 'cardiovascular', 'no mean arterial pressure' from counts where pressure_count = 0
union all select source, stay_count, 'cardiovascular', 'no vasopressor infusion' from counts where infusion_count = 0
union all select source, stay_count, 'cns', 'no Glasgow Coma Scale' from counts where gcs_count = 0
union all select source, stay_count, 'renal', 'no creatinine' from counts where creatinine_count = 0
union all select source, stay_count, 'renal', 'no whole day of urine output' from counts where urine_count = 0
