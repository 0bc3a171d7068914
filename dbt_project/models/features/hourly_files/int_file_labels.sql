-- One row per row of the hourly files, with its SepsisLabel, which already leads onset by six hours.
{{ config(materialized='recorded_view') }}

select
    ids.stay_key,
    records.hour,
    records.label
from {{ ref('stg_physionet_records') }} as records
inner join {{ ref('int_file_stays') }} as ids on records.stay_id = ids.stay_id
