-- One row per stay, in the cohort or not, with what can identify it in another warehouse.
select
    cast(stay_id as varchar) as stay_id,
    cast({patient_id} as varchar) as patient_id,
    cast({icu_in_at} as timestamp) as icu_in_at,
    cast(age_years as double) as age_years,
    cast(is_male as double) as is_male
from {stays}
order by 1
