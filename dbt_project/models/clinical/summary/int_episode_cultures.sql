-- One row per ICU stay with a clinical culture within 24 hours of its suspicion of infection: whether any of them grew.
-- One result that is unknown leaves a negative unknown. A date with no time lasts the whole day.
-- Yeast from the airway, urine or stool is colonisation, and counts as no growth.
{{ config(materialized='ephemeral') }}

with results as (
    select
        stays.stay_key,
        results.kind,
        results.is_positive and not (
            {{ matches_pattern('results.organism', 'yeast|candida') }}
            and {{ matches_pattern('results.specimen', 'sputum|bronch|trach|(^|[^a-z])bal($|[^a-z])|urine|stool') }}
        ) as is_positive
    from {{ ref('sepsis3') }} as sepsis3
    inner join {{ ref('int_stays') }} as stays on sepsis3.stay_key = stays.stay_key
    inner join {{ ref('int_microbiology') }} as results on stays.patient_key = results.patient_key
    where
        results.kind in ('blood', 'clinical')
        and results.taken_at <= sepsis3.suspected_at + interval '24' hour
        and {{ add_hours('results.taken_at', 'case when results.is_timed then 24 else 48 end') }} >= sepsis3.suspected_at
)

select
    stay_key,
    case when max(is_positive) then true when count(is_positive) = count(*) then false end as is_positive,
    case
        when max(kind = 'blood' and is_positive) then true
        when min(case when kind = 'blood' then is_positive is not null end) then false
    end as is_blood_positive
from results
group by stay_key
