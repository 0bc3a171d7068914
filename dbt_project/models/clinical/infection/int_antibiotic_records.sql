-- One row per prescription or administration entry of what is or may be an antibacterial, and why it does not count if it does not.
-- A date with no time lasts the whole day. An order that stops before it starts was withdrawn.
-- A dose with no route counts, unless its drug is as often given locally.
-- A record is undecided if it would count but for a drug name, route or administration event whose meaning is not known.
with records as (
    select
        medications.*,
        drugs.antibiotic,
        drugs.kind as drug_kind,
        drugs.is_unknown as is_drug_unknown,
        {{ normalize_text('medications.route') }} as route_key,
        {{ normalize_text('medications.event_name') }} as event_key
    from {{ ref('core_medications') }} as medications
    inner join {{ ref('int_drug_names') }} as drugs on medications.source = drugs.source and coalesce(medications.drug, '') = drugs.drug
),

-- Some of MIMIC's abbreviations for local routes mean something else elsewhere: OS is the left eye, or Italian for oral.
routes as (
    select
        recorded.source,
        recorded.route,
        listed.kind is null or ambiguous.meaning is not null as is_unknown,
        coalesce(ambiguous.meaning, listed.kind, matched.meaning) as kind
    from (select distinct source, route from records) as recorded
    left join {{ source('dictionary', 'routes') }} as listed on {{ normalize_text('recorded.route') }} = {{ normalize_text('listed.route') }}
    left join {{ select_pattern_matches('route', 'select distinct route from records') }} as matched on recorded.route = matched.text
    left join {{ source('dictionary', 'drug_vocabularies') }} as vocabularies on recorded.source = vocabularies.source
    left join {{ select_pattern_matches('ambiguous_route', 'select distinct route from records') }} as ambiguous
        on recorded.route = ambiguous.text and listed.kind = 'local' and vocabularies.source is null
),

classified as (
    select
        records.*,
        records.route_key is not null and routes.is_unknown as is_route_unknown,
        routes.kind as route_kind,
        records.event_key is not null and events.is_dose is null as is_event_unknown,
        case
            when records.is_void then 'rewritten or cancelled'
            when records.started_at is null then 'no time'
            when records.is_administration and not events.is_dose then 'not recorded as given'
            when not records.is_administration and records.ended_at < records.started_at then 'withdrawn before its start'
            when records.drug_kind = 'local' then 'a local preparation'
            when records.drug_kind = 'test_dose' then 'a desensitisation or test dose'
            when records.drug_kind = 'study_drug' then 'a study drug that may be a placebo'
            when records.drug_kind not in ('systemic', 'needs_route', 'undecided') then 'not a drug for acute bacterial infection'
            when routes.kind not in ('parenteral', 'enteral', 'unspecified') then 'not by a systemic route'
        end as exclusion_reason,
        case
            when records.drug_kind = 'undecided' then 'drug'
            when records.is_administration and events.is_dose is null then 'administration_event'
            when routes.kind in ('parenteral', 'enteral') then null
            when records.route_key is not null or not records.is_administration or records.drug_kind = 'needs_route' then 'route'
        end as undecided_field
    from records
    left join routes on records.source = routes.source and records.route = routes.route
    left join {{ source('dictionary', 'administration_events') }} as events
        on records.event_key = {{ normalize_text('events.event_name') }}
)

select
    source,
    patient_key,
    admission_key,
    antibiotic,
    drug,
    drug_kind,
    route,
    event_name,
    is_timed,
    is_administration,
    started_at,
    greatest(started_at, ended_at) + case when is_timed then 0 else 24 * 3600 - 1 end * interval '1' second as ended_at,
    not coalesce(ended_at >= started_at, false) as is_end_assumed,
    is_drug_unknown,
    is_route_unknown,
    route_kind,
    is_event_unknown,
    exclusion_reason is null and undecided_field is not null as is_undecided,
    case when exclusion_reason is null then undecided_field end as undecided_kind,
    case
        when exclusion_reason is not null then exclusion_reason
        when undecided_field = 'drug' then 'an undecided drug name'
        when undecided_field = 'administration_event' then 'an undecided administration event'
        when undecided_field = 'route' and route_key is null then 'no route'
        when undecided_field = 'route' then 'an undecided route'
    end as dropped_because
from classified
