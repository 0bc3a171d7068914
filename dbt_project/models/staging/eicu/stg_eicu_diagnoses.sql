-- One row per admission and code in the list of problems, which gives several, as in "428.0, I50.9".
-- An ICD-9 code has three digits, or V and two, or E and three, so E87.1 is ICD-10. A shorter number is a procedure.
-- The past history and problems with no code are coded by dictionary/history_codes.csv.
with problems as (
    select distinct timeline_number, icd9code, diagnosisstring, diagnosispriority = 'Primary' as is_primary
    from {{ select_eicu_rows('diagnosis') }} as diagnosis
),

descriptions as (
    select distinct timeline_number, pasthistorypath as description, false as is_primary
    from {{ select_eicu_rows('pasthistory') }} as history
    union distinct
    select timeline_number, diagnosisstring as description, is_primary from problems
    where icd9code is null
),

description_codes as (
    select recorded.description, {{ latest_value('codes.icd_code', '-codes.position') }} as icd_code
    from (select distinct description from descriptions) as recorded
    inner join {{ source('dictionary', 'history_codes') }} as codes on regexp_extract(lower(recorded.description), codes.pattern, 0) <> ''
    group by recorded.description
),

dotted_codes as (
    select
        problems.timeline_number,
        trim(split_part(problems.icd9code, ',', positions.number)) as dotted_code,
        problems.is_primary
    from problems
    cross join {{ generate_integers(1, 8) }} as positions
    union all
    select descriptions.timeline_number, description_codes.icd_code as dotted_code, descriptions.is_primary
    from descriptions
    inner join description_codes on descriptions.description = description_codes.description
)

select distinct
    timeline_number as admission_number,
    case when regexp_extract(dotted_code, '^([0-9]{3}|V[0-9]{2}|E[0-9]{3})([.][0-9]*)?$', 0) <> '' then 9 else 10 end as icd_version,
    replace(dotted_code, '.', '') as icd_code,
    is_primary
from dotted_codes
where regexp_extract(dotted_code, '^([0-9]{3}|[A-Z][0-9])', 0) <> ''
