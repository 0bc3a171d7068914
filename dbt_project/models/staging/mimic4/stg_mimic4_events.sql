-- One row per value or note recorded at a point in time. A charted value is known once it is stored or, if that time is missing, at once.
-- A lab result is known once it is stored or, if that time is missing, an hour after the draw.
select
    cast(itemid as string) as code,
    subject_id as patient_number,
    charttime as measured_at,
    greatest(charttime, storetime) as known_at,
    cast(null as bigint) as sample_id,
    valuenum as charted_number,
    value as charted_text,
    false as is_void,
    cast(null as timestamp) as superseded_at
from {{ source('mimic4', 'chartevents') }}

union all

select
    cast(itemid as string) as code,
    subject_id as patient_number,
    charttime as measured_at,
    greatest(charttime, coalesce(storetime, charttime + interval '1' hour)) as known_at,
    specimen_id as sample_id,
    valuenum as charted_number,
    -- A result such as "<5" is the first sentence of the comments. Text that was removed reads "___".
    case
        when valuenum is null
            then coalesce(nullif(value, '___'), nullif(split_part(comments || ' ', '. ', 1), '___ '))
    end as charted_text,
    false as is_void,
    cast(null as timestamp) as superseded_at
from {{ source('mimic4', 'labevents') }}

union all

select
    {{ get_output_code() }} as code,
    subject_id as patient_number,
    charttime as measured_at,
    greatest(charttime, storetime) as known_at,
    cast(null as bigint) as sample_id,
    value as charted_number,
    cast(null as string) as charted_text,
    false as is_void,
    cast(null as timestamp) as superseded_at
from {{ source('mimic4', 'outputevents') }}

union all

{{ select_metavision_events('mimic4', source('mimic4', 'procedureevents'), source('mimic4', 'inputevents')) }}
