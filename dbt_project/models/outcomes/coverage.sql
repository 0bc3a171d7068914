-- One row per hospital, care unit, month and record type: how many stays have it, and whether it is covered.
with strata as (
    select
        stays.source,
        stays.hospital,
        stays.care_unit,
        cast(stays.month_start as date) as month,
        types.record_type,
        count(expected.stay_key) as stay_count,
        count(case when coalesce(expected.is_recorded, expected.stay_key is not null) then 1 end) as recorded_stay_count,
        not coalesce(max(uncovered.is_stratum_uncovered), false) as is_covered,
        count(uncovered.stay_key) as uncovered_stay_count
    from {{ ref('int_stay_strata') }} as stays
    cross join {{ source('dictionary', 'record_types') }} as types
    left join {{ ref('int_expected_records') }} as expected on stays.stay_key = expected.stay_key and types.record_type = expected.record_type
    left join {{ ref('int_uncovered_stays') }} as uncovered on stays.stay_key = uncovered.stay_key and types.record_type = uncovered.record_type
    group by stays.source, stays.hospital, stays.care_unit, stays.month_start, types.record_type
)

select
    select_source_groups.name as source,
    strata.hospital,
    strata.care_unit,
    strata.month,
    strata.record_type,
    cast(sum(strata.stay_count) as bigint) as stay_count,
    cast(sum(strata.recorded_stay_count) as bigint) as recorded_stay_count,
    min(strata.is_covered) as is_covered,
    cast(sum(strata.uncovered_stay_count) as bigint) as uncovered_stay_count
from strata
inner join {{ select_source_groups() }} as select_source_groups on strata.source = select_source_groups.source
group by select_source_groups.name, strata.hospital, strata.care_unit, strata.month, strata.record_type
order by select_source_groups.name, strata.record_type, strata.hospital, strata.care_unit, strata.month
