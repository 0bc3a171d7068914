-- One row per stay and hour until the stay ends, from the first hour of hour 0's 24-hour window.
-- The range exceeds the longest stay that can be loaded.
{{ config(materialized='recorded_view') }}

select
    stays.stay_key,
    hours.number as hour
from {{ ref('int_stays') }} as stays
inner join {{ generate_integers(-23, 25000) }} as hours on stays.last_hour >= hours.number
