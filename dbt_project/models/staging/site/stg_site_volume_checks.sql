-- One row per volume of an ICU patient. A duplicate row counts once.
-- A series of volumes that keeps rising from near zero is a running total, and is converted to its increments.
with numbered_volumes as (
    select
        *,
        row_number() over (partition by patient_number, code, measured_at, number order by known_at nulls last) > 1 as is_repeated
    from {{ ref('stg_site_values') }}
    where patient_number is not null and variable in ({{ list_volume_variables() }})
),

volumes as (
    select
        *,
        number - lag(number) over (partition by patient_number, code, is_repeated, number is null order by measured_at, number nulls last) as change
    from numbered_volumes
),

series as (
    select
        patient_number,
        code,
        count(case when change > 0 then 1 end) as rise_count,
        count(case when change < 0 then 1 end) as fall_count,
        min(number) <= 3 * avg(case when change > 0 then change end) as starts_near_zero
    from volumes
    where not is_repeated
    group by patient_number, code
),

-- A sign test, on the patient's own series or on all the series of the code.
running_totals as (
    select patient_number, code, not is_code_rising as is_retrospective
    from (
        select
            *,
            sum(rise_count - 3 * fall_count) over codes >= 0
            and sum(rise_count - fall_count) over codes >= 6 * sqrt(sum(rise_count + fall_count) over codes)
            and avg(case when rise_count > fall_count then 1 when rise_count + fall_count > 0 then 0 end) over codes > 0.9 as is_code_rising
        from series
        window codes as (partition by code)
    ) as code_trends
    where
        is_code_rising
        or (starts_near_zero and rise_count >= 3 * fall_count and rise_count - fall_count >= 3 * sqrt(rise_count + fall_count))
)

select
    volumes.*,
    case when totals.code is not null and volumes.change >= 0 then volumes.change else volumes.number end as checked_number,
    totals.is_retrospective,
    case when volumes.is_repeated then 'dropped' when totals.code is not null then 'converted' end as action,
    case when volumes.is_repeated then 'a repeated row' when totals.code is not null then 'a running total' end as finding
from volumes
left join running_totals as totals on volumes.patient_number = totals.patient_number and volumes.code = totals.code
