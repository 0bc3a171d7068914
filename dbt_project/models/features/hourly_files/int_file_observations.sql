-- One row per row of the hourly files, cleaned, under its stay's key.
{{ config(materialized='recorded_view') }}

select
    ids.stay_key,
    observed.*
from {{ ref('physionet_observations_hourly') }} as observed
inner join {{ ref('int_file_stays') }} as ids on observed.stay_id = ids.stay_id
