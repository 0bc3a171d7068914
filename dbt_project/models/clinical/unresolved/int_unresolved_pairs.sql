-- One row per stay, dose and culture near it, where either is unresolved; and one with no culture for each unresolved dose.
-- A record with no time may be at any time in the stay, and one with a date at any time of that day.
-- One of an unidentified patient may be that of any stay on its day.
with stays as (
    select * from {{ ref('int_stays') }}
),

records as (
    select
        source,
        patient_key,
        admission_key,
        cast(null as string) as culture_kind,
        started_at,
        is_timed,
        case undecided_kind when 'drug' then drug when 'route' then route when 'administration_event' then event_name end as name,
        case when is_undecided then 'undecided_name' when started_at is null then 'undated_record' end as reason
    from {{ ref('int_antibiotic_records') }}
    where is_undecided or dropped_because = 'no time' or (dropped_because is null and patient_key is null)
    union all
    select source, patient_key, null as admission_key, kind as culture_kind, taken_at as started_at, is_timed, null as name, case when taken_at is null then 'undated_record' end as reason
    from {{ ref('int_cultures') }}
    union all
    select stays.source, courses.patient_key, courses.admission_key, null as culture_kind, courses.started_at, courses.is_timed, null as name, null as reason
    from {{ ref('int_antibiotic_courses') }} as courses
    inner join (select distinct source, patient_key from stays) as stays on courses.patient_key = stays.patient_key
),

unidentified_days as (
    select distinct source, culture_kind, {{ start_of_day('started_at') }} as started_at from records where patient_key is null
),

{% set hours = [] %}
{% for event_source in get_loaded_sources(has_events=true) or get_registered_sources(has_events=true) %}
    {% do hours.extend([resolve_options(event_source).culture_to_antibiotic_hours, resolve_options(event_source).antibiotic_to_culture_hours]) %}
{% endfor %}
{% set search_interval = "interval '" ~ (([72] + hours) | max + 48) ~ "' hour" %}
stay_records as (
    select
        stays.stay_key,
        records.culture_kind,
        records.name,
        coalesce(records.reason, case when options.require_times_of_day and not records.is_timed then 'date_only' end) as reason,
        coalesce(records.started_at, stays.icu_in_at - interval '24' hour) as earliest_at,
        coalesce({{ add_hours('records.started_at', 'case when records.is_timed then 0 else 24 end') }}, stays.ended_at) as latest_at
    from stays
    inner join records on stays.patient_key = records.patient_key
    inner join {{ select_options(['require_times_of_day']) }} as options on stays.source = options.source
    where
        coalesce(
            records.started_at between stays.icu_in_at - {{ search_interval }} and least(stays.ended_at + {{ search_interval }}, stays.timed_death_at),
            records.admission_key = stays.admission_key,
            true
        )
    union all
    select
        stays.stay_key,
        days.culture_kind,
        null as name,
        'unidentified_patient' as reason,
        days.started_at as earliest_at,
        days.started_at + interval '24' hour as latest_at
    from stays
    inner join unidentified_days as days
        on stays.source = days.source and days.started_at between stays.icu_in_at - {{ search_interval }} and stays.ended_at + {{ search_interval }}
),

unresolved as (
    select * from stay_records where stay_key in (select flagged.stay_key from stay_records as flagged where flagged.reason is not null)
),

pairs as (
    select
        doses.stay_key,
        coalesce(doses.reason, cultures.reason) as reason,
        doses.name,
        doses.earliest_at as dose_earliest_at,
        doses.latest_at as dose_latest_at,
        cultures.culture_kind,
        cultures.earliest_at as culture_earliest_at,
        cultures.latest_at as culture_latest_at
    from unresolved as doses
    inner join unresolved as cultures on doses.stay_key = cultures.stay_key
    where
        doses.culture_kind is null
        and cultures.culture_kind is not null
        and coalesce(doses.reason, cultures.reason) is not null
        and doses.earliest_at <= cultures.latest_at + {{ search_interval }}
        and cultures.earliest_at <= doses.latest_at + {{ search_interval }}
    union all
    select
        stay_key,
        reason,
        name,
        earliest_at as dose_earliest_at,
        latest_at as dose_latest_at,
        null as culture_kind,
        null as culture_earliest_at,
        null as culture_latest_at
    from unresolved
    where culture_kind is null and reason is not null
)

select distinct
    stays.source,
    stays.icu_in_at,
    stays.ended_at,
    pairs.*
from pairs
inner join stays on pairs.stay_key = stays.stay_key
