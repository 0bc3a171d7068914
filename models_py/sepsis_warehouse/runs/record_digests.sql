-- The digest by which format 2 identified a stay: its first six hours with a heart rate.
select
    cast(stay_id as varchar) as text_id,
    md5(concat(
        cast(min_by([
            hour,
            cast(floor(age_years) as integer),
            cast(floor(is_male) as integer),
            cast(floor(heart_rate) as integer),
            cast(floor(spo2) as integer),
            cast(floor(systolic_pressure) as integer),
            cast(floor(mean_arterial_pressure) as integer),
            cast(floor(respiratory_rate) as integer),
            cast(floor(hospital_admission_hour) as integer)
        ], hour, 6) filter (heart_rate is not null) as text),
        case when count(heart_rate) < 3 then concat(stay_id, ':', max(age_years)) end
    )) as record_digest
from {observations}
group by stay_id
