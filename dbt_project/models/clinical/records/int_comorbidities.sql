-- One row per hospital admission and Elixhauser group (Quan et al. 2005).
-- The primary diagnosis is the illness, not a comorbidity, and a severe form supersedes its milder group.
{{ config(materialized='ephemeral') }}

with diagnoses as (
    select * from {{ ref('core_diagnoses') }}
    where not coalesce(is_primary, false)
),

coded as (
    select distinct
        diagnoses.admission_key,
        codes.comorbidity
    from diagnoses
    inner join {{ source('dictionary', 'comorbidity_codes') }} as codes
        on
            diagnoses.icd_version = codes.icd_version
            and left(diagnoses.icd_code, 3) = left(codes.code_prefix, 3)
            and left(diagnoses.icd_code, length(codes.code_prefix)) = codes.code_prefix
)

select
    coded.admission_key,
    coded.comorbidity,
    comorbidities.van_walraven_points
from coded
inner join {{ source('dictionary', 'comorbidities') }} as comorbidities on coded.comorbidity = comorbidities.comorbidity
left join coded as severe
    on coded.admission_key = severe.admission_key and comorbidities.superseded_by = severe.comorbidity
where severe.admission_key is null
