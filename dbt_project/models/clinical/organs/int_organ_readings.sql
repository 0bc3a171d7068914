-- One row per stay and lab, gas or GCS that SOFA reads, with the hour it was taken and the hour its last part was stored.
select
    stay_key,
    variable,
    value,
    measured_at,
    hour,
    known_hour
from {{ ref('int_stay_events') }}
where variable in ('platelets', 'bilirubin', 'creatinine') and value is not null

union all

select
    stay_key,
    case when is_ventilated then 'ventilated_ratio' else 'unventilated_ratio' end as variable,
    pao2_fio2_ratio as value,
    measured_at,
    hour,
    known_hour
from {{ ref('int_blood_gases') }}
where pao2_fio2_ratio is not null

union all

select
    stay_key,
    'gcs' as variable,
    gcs as value,
    measured_at,
    hour,
    known_hour
from {{ ref('int_gcs') }}
