-- One row per value or note recorded at a point in time. A charted value is known once it is stored or, if that time is missing, at once.
-- MIMIC-III does not say when a lab result came back, so it is taken to be known an hour after the draw.
select
    cast(itemid as string) as code,
    subject_id as patient_number,
    charttime as measured_at,
    greatest(charttime, storetime) as known_at,
    cast(null as bigint) as sample_id,
    valuenum as charted_number,
    value as charted_text,
    coalesce(error, 0) = 1 as is_void,
    cast(null as timestamp) as superseded_at
from {{ source('mimic3', 'chartevents') }}

union all

select
    cast(itemid as string) as code,
    subject_id as patient_number,
    charttime as measured_at,
    charttime + interval '1' hour as known_at,
    cast(null as bigint) as sample_id,
    valuenum as charted_number,
    value as charted_text,
    false as is_void,
    cast(null as timestamp) as superseded_at
from {{ source('mimic3', 'labevents') }}

union all

select
    {{ get_output_code() }} as code,
    subject_id as patient_number,
    charttime as measured_at,
    greatest(charttime, storetime) as known_at,
    cast(null as bigint) as sample_id,
    value as charted_number,
    cast(null as string) as charted_text,
    coalesce(iserror, 0) = 1 as is_void,
    cast(null as timestamp) as superseded_at
from {{ source('mimic3', 'outputevents') }}

union all

select
    cast(itemid as string) as code,
    subject_id as patient_number,
    charttime as measured_at,
    greatest(charttime, storetime) as known_at,
    cast(null as bigint) as sample_id,
    amount as charted_number,
    cast(null as string) as charted_text,
    false as is_void,
    cast(null as timestamp) as superseded_at
from {{ source('mimic3', 'inputevents_cv') }}
where cast(itemid as string) in ({{ select_irrigation_items('mimic3') }})

union all

{{ select_metavision_events('mimic3', source('mimic3', 'procedureevents_mv'), source('mimic3', 'inputevents_mv')) }}
