-- One row per stay and SOFA component that was ever measured: the hour in which it first was, and what it scored then.
select
    stay_key,
    component,
    min(hour) as first_hour,
    -- Points are below 10, so the minimum comes from the first hour, and its last digit is that hour's points.
    min(hour * 10 + measured_points) % 10 as points
from {{ ref('int_sofa_components') }}
where measured_points is not null
group by stay_key, component
