-- One row per culture, of ICU patients and of unidentified ones.
with cultures as (
    select
        *,
        {{ is_date_only('taken_at', 'specimen is null') }} as is_date_only
    from {{ source('site', 'cultures') }}
)

select
    patients.patient_number,
    case when cultures.is_date_only then {{ local_date('cultures.taken_at') }} else {{ null_if_placeholder('cultures.taken_at') }} end as taken_at,
    not coalesce(cultures.is_date_only, false) as is_timed,
    cultures.specimen,
    cast(null as string) as test_name,
    cast(null as string) as organism,
    true as is_culture,
    cultures.is_positive > 0 as is_positive
from cultures
inner join {{ ref('stg_site_patients') }} as patients on cultures.patient_id = patients.patient_id
where not patients.is_other_patient
