-- One row per hospital admission with a diagnosis: its Charlson points without those for age (Charlson et al. 1987).
-- Every diagnosis counts, the primary one too, and each disease counts once, in its most severe form.

with scored_codes as (
    select recorded.icd_version, recorded.icd_code, code_ranges.disease, code_ranges.points
    from (select distinct icd_version, icd_code from {{ ref('core_diagnoses') }}) as recorded
    inner join {{ source('dictionary', 'charlson_codes') }} as code_ranges
        on
            recorded.icd_version = code_ranges.icd_version
            and left(recorded.icd_code, length(code_ranges.first_code)) between code_ranges.first_code and code_ranges.last_code
            -- A lettered code such as C4A sorts between C49 and C50, but belongs to no range.
            and regexp_extract(left(recorded.icd_code, length(code_ranges.first_code)), '.[A-Z]', 0) = ''
),

disease_points as (
    select diagnoses.admission_key, coalesce(max(scored_codes.points), 0) as points
    from {{ ref('core_diagnoses') }} as diagnoses
    left join scored_codes on diagnoses.icd_version = scored_codes.icd_version and diagnoses.icd_code = scored_codes.icd_code
    group by diagnoses.admission_key, scored_codes.disease
)

select
    admission_key,
    cast(sum(points) as integer) as points
from disease_points
group by admission_key
