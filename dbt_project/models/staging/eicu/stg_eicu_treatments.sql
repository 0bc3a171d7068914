-- One row per entry of the treatment list that names organ support or antibacterials. The list is written whole at each update, so an entry
-- applies until the next update. `drug` is the name of a vasopressor or inotrope.
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

with entries as (
    select
        timeline_number,
        {{ get_eicu_timestamp('treatmentoffset') }} as listed_at,
        treatmentstring
    from {{ select_eicu_rows('treatment') }} as treatment
),

updates as (
    select
        timeline_number,
        listed_at,
        lead(listed_at) over (partition by timeline_number order by listed_at nulls last) as next_update_at
    from (select distinct timeline_number, listed_at from entries) as listed
),

classified_treatments as (
    select
        treatmentstring,
        case
            when {{ matches_pattern('treatmentstring', 'insertion|placement of|shunt|removal|consult|prophyla|topical') }} then null
            when {{ matches_pattern('treatmentstring', 'dialysis') }} then 'renal_replacement_setting'
            when {{ matches_pattern('treatmentstring', 'ecmo|extracorporeal membrane') }} then 'ecmo_setting'
            when {{ matches_pattern('treatmentstring', 'aortic balloon|assist device|(l|r|bi)vad') }} then 'circulatory_support_setting'
            when {{ matches_pattern('treatmentstring', 'non-invasive ventilation') }} then 'non_invasive_ventilation'
            when {{ matches_pattern('treatmentstring', 'mechanical ventilation') }} then 'invasive_ventilation'
            when {{ matches_pattern('treatmentstring', 'antibacterials|antibiotics') }} then 'antibacterial_treatment'
        end as therapy,
        case
            when {{ matches_pattern('treatmentstring', '[|]vasopressors$') }} then 'unspecified_vasopressor'
            else nullif(regexp_extract(lower(treatmentstring), '[|](vasopressors|inotropic agent)[|]([a-z]+)', 2), '')
        end as drug
    from (select distinct treatmentstring from entries) as recorded
)

select distinct
    entries.timeline_number,
    entries.listed_at,
    updates.next_update_at,
    classified_treatments.therapy,
    classified_treatments.drug
from entries
inner join updates on entries.timeline_number = updates.timeline_number and entries.listed_at = updates.listed_at
inner join classified_treatments on entries.treatmentstring = classified_treatments.treatmentstring
where coalesce(classified_treatments.therapy, classified_treatments.drug) is not null
