-- One row per stay and hour in which a drug of SOFA counts, with the highest points of any: the rule of int_pressor_rates,
-- applied to the rows that were stored by the end of that hour. An interval that is stored after it has ended counts in the
-- hour of its storage, unless that is over 24 hours later.
-- A rate that is not per kg is divided by the last weight from before its start that was stored by the end of that hour.
{{ config(materialized='ephemeral') }}

with intervals as (
    select
        rates.*,
        stays.icu_in_at,
        {{ get_hour_index('stays.icu_in_at', 'rates.known_at') }} as known_hour
    from {{ ref('int_pressor_rates') }} as rates
    inner join {{ ref('int_stays') }} as stays on rates.stay_key = stays.stay_key
    where rates.drug in ('{{ get_sofa_drugs() | join("', '") }}') and rates.known_at <= stays.ended_at
),

-- An infusion counts after an hour, so an interval depends on those of the hour before its start.
dependencies as (
    select
        earlier.*,
        starts.started_at as target_started_at
    from (select distinct stay_key, drug, started_at from intervals) as starts
    inner join intervals as earlier on starts.stay_key = earlier.stay_key and starts.drug = earlier.drug
    where earlier.started_at <= starts.started_at and earlier.ended_at >= starts.started_at - interval '1' hour
),

-- An interval is evaluated again in each hour in which one of its dependencies is stored.
changes as (
    select distinct stay_key, drug, target_started_at, known_hour from dependencies
),

snapshots as (
    select
        dependencies.*,
        changes.known_hour as snapshot_hour
    from changes
    inner join dependencies
        on
            changes.stay_key = dependencies.stay_key
            and changes.drug = dependencies.drug
            and changes.target_started_at = dependencies.target_started_at
    where dependencies.known_hour <= changes.known_hour
),

known_runs as (
    select
        *,
        greatest(started_at, known_run_started_at + interval '1' hour) as known_counts_from
    from ({{ add_run_start('snapshots', 'stay_key, drug, target_started_at, snapshot_hour', 0, name='known_run_started_at') }}) as runs
    where started_at = target_started_at
),

hour_ranges as (
    select
        *,
        greatest({{ get_hour_index('icu_in_at', 'known_counts_from') }}, snapshot_hour) as first_known_hour,
        greatest(last_hour, snapshot_hour) as last_known_hour
    from known_runs
    where known_counts_from < ended_at and snapshot_hour <= last_hour + 24
),

pressor_hours as (
    select
        hour_ranges.*,
        hour_ranges.first_known_hour + elapsed.number as hour
    from hour_ranges
    inner join {{ generate_integers(0, 25000) }} as elapsed on hour_ranges.last_known_hour - hour_ranges.first_known_hour >= elapsed.number
),

known_weights as (
    select
        pressor_hours.stay_key,
        pressor_hours.started_at,
        pressor_hours.hour,
        {{ latest_number('weights.value', 'weights.measured_at') }} as weight_kg
    from pressor_hours
    inner join {{ ref('int_known_events') }} as weights
        on pressor_hours.stay_key = weights.stay_key and pressor_hours.started_at >= weights.measured_at
    where not pressor_hours.is_per_kg and weights.variable = 'weight' and {{ is_visible('weights', 'pressor_hours.hour') }}
    group by pressor_hours.stay_key, pressor_hours.started_at, pressor_hours.hour
),

doses as (
    select
        pressor_hours.stay_key,
        pressor_hours.hour,
        pressor_hours.drug,
        {{ dose_per_kg('known_weights.weight_kg') }} as rate_mcg_kg_min
    from pressor_hours
    left join known_weights
        on
            pressor_hours.stay_key = known_weights.stay_key
            and pressor_hours.started_at = known_weights.started_at
            and pressor_hours.hour = known_weights.hour
)

select
    stay_key,
    hour,
    max({{ sofa_pressor('drug', 'rate_mcg_kg_min') }}) as points
from doses
group by stay_key, hour
