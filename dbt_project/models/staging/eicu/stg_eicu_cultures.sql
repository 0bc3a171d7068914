-- One row per specimen, organism and antibiotic tested.
select
    timeline_number as patient_number,
    {{ get_eicu_timestamp('culturetakenoffset') }} as taken_at,
    true as is_timed,
    culturesite as specimen,
    cast(null as string) as test_name,
    nullif(organism, 'Other') as organism,
    true as is_culture,
    case when organism = 'Other' then true end as is_positive
from {{ select_eicu_rows('microlab') }} as results
