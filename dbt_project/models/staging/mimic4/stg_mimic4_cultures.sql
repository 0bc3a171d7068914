-- One row per specimen, test, organism and antibiotic tested.
select
    subject_id as patient_number,
    coalesce(charttime, chartdate) as taken_at,
    charttime is not null as is_timed,
    spec_type_desc as specimen,
    test_name,
    org_name as organism,
    false as is_culture,
    false as is_positive
from {{ source('mimic4', 'microbiologyevents') }}
