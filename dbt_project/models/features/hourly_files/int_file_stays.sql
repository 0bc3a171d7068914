-- One row per stay of the hourly files, with its key.
{% set hourly = get_registered_sources(has_events=false)[0] %}

select
    '{{ hourly.name }}' as source,
    row_number() over (order by stay_id) + {{ hourly.stay_offset }} as stay_key,
    stay_id
from (select distinct stay_id from {{ ref('stg_physionet_records') }}) as recorded
