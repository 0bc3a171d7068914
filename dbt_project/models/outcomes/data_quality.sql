-- One row per source, variable and reason: how many records were kept as they are, converted, assumed, dropped or unused.
-- The rows with a source_table count each input row once. The others count what the clinical rules then did.
-- Each event counts once under the reasons of int_events; the later findings count some of them again.
-- A value that is not in the dictionary has a row of its own, with the action unknown.
with stay_starts as (
    select patient_key, icu_in_at - interval '24' hour as opens_at, max(ended_at) as ended_at
    from {{ ref('int_stays') }}
    group by patient_key, icu_in_at
),

-- A patient's timeline is split where each stay opens, so that an event joins one row however the stays overlap.
stay_intervals as (
    select
        patient_key,
        opens_at,
        lead(opens_at) over chronological as next_opens_at,
        max(ended_at) over chronological as ended_at
    from stay_starts
    where opens_at is not null
    window chronological as (partition by patient_key order by opens_at nulls last)
),

events as (
    select
        events.source,
        events.variable,
        events.dropped_because,
        events.converted_because,
        coalesce(events.measured_at <= stay_intervals.ended_at, false) as is_in_a_stay
    from {{ ref('int_events') }} as events
    left join stay_intervals
        on
            events.patient_key = stay_intervals.patient_key
            and events.measured_at >= stay_intervals.opens_at
            and events.measured_at < coalesce(stay_intervals.next_opens_at, timestamp '9999-12-31')
),

event_counts as (
    select
        source,
        variable,
        dropped_because,
        converted_because,
        is_in_a_stay,
        count(*) as value_count
    from events
    group by source, variable, dropped_because, converted_because, is_in_a_stay
),

findings as (
    select
        source,
        variable,
        case
            when dropped_because is not null then 'dropped'
            when not is_in_a_stay then 'unused'
            when converted_because is not null then 'converted'
            else 'kept'
        end as action,
        case
            when dropped_because is not null then dropped_because
            when not is_in_a_stay then 'outside every ICU stay and the day before it'
            else coalesce(converted_because, 'as recorded')
        end as reason,
        value_count
    from event_counts
    union all
    select source, variable, action, reason, 1 as value_count from {{ ref('int_rule_findings') }}
    union all
    select source, variable, 'unknown' as action, '"' || value || '" is not in the dictionary: ' || treatment as reason, value_count
    from {{ ref('int_unknown_values') }}
    union all
    select source, component as variable, 'missing' as action, reason, stay_count as value_count from {{ ref('int_missing_components') }}
)

select
    select_source_groups.name as source,
    findings.variable,
    findings.action,
    findings.reason,
    cast(sum(findings.value_count) as bigint) as value_count,
    findings.source_table
from (
    select *, cast(null as string) as source_table from findings
    union all
    select source, source_table as variable, action, reason, row_count as value_count, source_table from {{ ref('stg_input_rows') }}
) as findings
inner join {{ select_source_groups() }} as select_source_groups on findings.source = select_source_groups.source
group by select_source_groups.name, findings.source_table, findings.variable, findings.action, findings.reason
order by select_source_groups.name, findings.variable, findings.action, findings.reason
