-- One row per definition and stay: whether its record could show suspicion of infection, and whether it is evaluable.
-- One that is not is neither a case nor a control, whatever its other records show, so that incidence stays unbiased.
{{ config(materialized='recorded_view') }}

with stays as (
    select
        completeness.*,
        definitions.definition_id,
        definitions.definition,
        definitions.admission_grace_hours,
        definitions.cultures = 'none' as is_by_antibiotics_alone,
        completeness.culture_reason is not null and definitions.cultures <> 'none' as has_no_culture_records
    from {{ ref('int_stay_completeness') }} as completeness
    inner join {{ ref('int_definitions') }} as definitions on completeness.source = definitions.source
),

with_reason as (
    select
        *,
        not ends_before_it_begins and not has_no_medication_records and not has_no_culture_records as can_show_suspicion,
        coalesce(record_reason, case when has_no_culture_records then culture_reason end, sofa_reason) as unknown_reason
    from stays
)

select
    *,
    unknown_reason is null as is_evaluable
from with_reason
