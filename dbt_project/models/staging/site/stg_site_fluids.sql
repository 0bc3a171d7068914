-- One row per volume that went in or came out, at the time that it was charted.
select
    volumes.variable as code,
    volumes.patient_number,
    volumes.measured_at as started_at,
    volumes.measured_at as ended_at,
    volumes.number * units.multiplier / units.divisor as volume_ml,
    volumes.variable = 'fluid_in' as is_intake
from {{ ref('stg_site_checked_values') }} as volumes
inner join {{ source('dictionary', 'units') }} as units on volumes.variable = units.variable and volumes.known_unit = units.unit
where volumes.variable in ({{ list_volume_variables() }}) and volumes.number is not null
