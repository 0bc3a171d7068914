-- One row per stay and record type that is not covered for it: a gap comes within the type's margin of the stay, or of a
-- stay of the same patient adjacent to it. If that is true of most stays in a stratum, all of them are uncovered.
-- A hospital with no culture at all does not cover them, however small, and an export of positive cultures alone does not either.
with stays as (
    select * from {{ ref('int_stay_strata') }}
),

gaps as (
    select source, hospital, care_unit, record_type, test_name, started_at, ended_at from {{ ref('int_coverage_gaps') }}
    union all
    select source, hospital, care_unit, 'cultures' as record_type, test_name, started_at, ended_at from {{ ref('int_coverage_gaps') }}
    where record_type = 'negative_cultures'
    union all
    select stays.source, stays.hospital, null as care_unit, 'cultures' as record_type, 'hospital' as test_name, null as started_at, null as ended_at
    from stays
    left join (select distinct patient_key from {{ ref('int_cultures') }}) as cultured on stays.patient_key = cultured.patient_key
    group by stays.source, stays.hospital
    having count(cultured.patient_key) = 0
),

gap_stays as (
    select
        stays.stay_key,
        stays.patient_key,
        gaps.record_type,
        {{ add_hours('stays.icu_in_at', '-types.margin_hours') }} as started_at,
        {{ add_hours('stays.ended_at', 'types.margin_hours') }} as ended_at,
        gaps.test_name = 'hospital' as is_whole_hospital
    from stays
    inner join gaps on stays.source = gaps.source and stays.hospital = gaps.hospital
    inner join {{ source('dictionary', 'record_types') }} as types on gaps.record_type = types.record_type
    where
        coalesce(gaps.care_unit = stays.care_unit, true)
        and coalesce(gaps.started_at <= {{ add_hours('stays.ended_at', 'types.margin_hours') }}, true)
        and coalesce(gaps.ended_at > {{ add_hours('stays.icu_in_at', '-types.margin_hours') }}, true)
),

affected as (
    select stays.stay_key, gap_stays.record_type, max(gap_stays.is_whole_hospital) as is_whole_hospital
    from stays
    inner join gap_stays on stays.patient_key = gap_stays.patient_key
    where stays.stay_key = gap_stays.stay_key or (stays.ended_at >= gap_stays.started_at and stays.icu_in_at <= gap_stays.ended_at)
    group by stays.stay_key, gap_stays.record_type
),

stay_coverage as (
    select
        stays.stay_key,
        types.record_type,
        types.needed_for,
        affected.is_whole_hospital,
        2 * count(affected.stay_key) over strata > count(*) over strata as is_stratum_uncovered
    from stays
    cross join {{ source('dictionary', 'record_types') }} as types
    left join affected on stays.stay_key = affected.stay_key and types.record_type = affected.record_type
    window strata as (partition by stays.source, stays.hospital, stays.care_unit, stays.month_start, types.record_type)
)

select
    stay_key,
    record_type,
    needed_for,
    coalesce(is_whole_hospital, false) as is_whole_hospital,
    is_stratum_uncovered
from stay_coverage
where is_stratum_uncovered or is_whole_hospital is not null
