-- One row per value that a rule reads and that is not in the dictionary, with how the rule treated it.
{{ config(materialized='ephemeral') }}

with records as (
    select
        source,
        'drug' as variable,
        drug as value,
        case when drug_kind = 'systemic' then 'taken to be ' || antibiotic when drug_kind = 'undecided' then 'undecided' else 'not counted' end as treatment
    from {{ ref('int_antibiotic_records') }}
    where is_drug_unknown
    union all
    select source, 'route' as variable, route as value, coalesce('taken to be ' || route_kind, 'undecided') as treatment
    from {{ ref('int_antibiotic_records') }}
    where is_route_unknown
    union all
    select source, 'administration_event' as variable, event_name as value, 'undecided' as treatment
    from {{ ref('int_antibiotic_records') }}
    where is_event_unknown
    union all
    select source, 'specimen' as variable, specimen as value, coalesce('taken to be ' || specimen_kind, 'a clinical culture only if its test is one') as treatment
    from {{ ref('int_microbiology') }}
    where is_specimen_unknown
    union all
    select source, 'microbiology_test' as variable, test_name as value, 'its specimen decides' as treatment
    from {{ ref('int_microbiology') }}
    where is_test_unknown
    union all
    select source, 'organism' as variable, organism as value, 'neither positive nor negative' as treatment
    from {{ ref('int_microbiology') }}
    where is_positive is null and organism is not null
    union all
    select source, 'rate_unit' as variable, rate_unit as value, 'the drug scores its lowest band' as treatment
    from {{ ref('int_pressor_orders') }}
    where is_unit_unknown
    union all
    select source, 'code' as variable, charted_text as value, 'mapped to no variable, so not read' as treatment
    from {{ ref('core_events') }}
    where code is null
)

select
    source,
    variable,
    value,
    treatment,
    count(*) as value_count
from records
group by source, variable, value, treatment

union all

select
    counts.source,
    texts.variable,
    texts.charted_text as value,
    case
        when texts.meaning is not null then 'taken to be ' || texts.meaning
        when texts.variable in ('gcs_verbal', 'intubated') then 'not taken as intubated'
        when texts.variable = 'specimen_type' then 'not taken as arterial'
        when texts.variable in ('renal_replacement', 'ecmo', 'circulatory_support') then 'neither starts nor ends it'
        else 'neither starts nor ends ventilation'
    end as treatment,
    counts.value_count
from {{ ref('int_charted_texts') }} as texts
inner join {{ ref('int_text_counts') }} as counts on texts.variable = counts.variable and texts.charted_text = counts.charted_text
-- Airway events share their item with all sorts of other events, and a bare number needs no entry.
where texts.is_unknown and texts.variable <> 'airway_event' and try_cast(texts.charted_text as double) is null
