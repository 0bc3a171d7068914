-- One row per source and drug, route or administration event whose meaning is not known, with the count of labels that it makes NULL.
with records as (
    select
        source,
        patient_key,
        started_at,
        undecided_kind as kind,
        case undecided_kind when 'drug' then drug when 'route' then route else event_name end as name
    from {{ ref('int_antibiotic_records') }}
    where is_undecided
),

names as (
    select source, kind, name, count(*) as record_count from records group by source, kind, name
),

stay_counts as (
    select records.source, records.kind, records.name, count(distinct stays.stay_key) as stay_count
    from records
    inner join {{ ref('int_stays') }} as stays on records.patient_key = stays.patient_key
    where records.started_at between stays.icu_in_at - interval '72' hour and stays.ended_at + interval '72' hour
    group by records.source, records.kind, records.name
),

label_counts as (
    select stays.source, causes.name, count(*) as label_count
    from (
        select stay_key, name from {{ ref('int_possible_suspicions') }} where definition_id = 0 and reason = 'undecided_name'
        union distinct
        select stay_key, name from {{ ref('int_unresolved_scores') }} where reason = 'undecided_name'
    ) as causes
    inner join {{ ref('core_stays') }} as stays on causes.stay_key = stays.stay_key
    inner join {{ ref('sepsis3') }} as sepsis3 on causes.stay_key = sepsis3.stay_key
    where sepsis3.unknown_reason in ('undecided_name', 'antibiotics_not_covered', 'vasopressors_not_covered')
    group by stays.source, causes.name
)

select
    select_source_groups.name as source,
    names.kind,
    coalesce(names.name, '') as name,
    cast(sum(names.record_count) as bigint) as record_count,
    cast(coalesce(sum(stay_counts.stay_count), 0) as bigint) as stay_count,
    cast(coalesce(sum(label_counts.label_count), 0) as bigint) as unknown_label_count
from names
left join stay_counts on names.source = stay_counts.source and names.kind = stay_counts.kind and names.name is not distinct from stay_counts.name
left join label_counts on names.source = label_counts.source and names.name is not distinct from label_counts.name
inner join {{ select_source_groups() }} as select_source_groups on names.source = select_source_groups.source
group by select_source_groups.name, names.kind, coalesce(names.name, '')
