-- One row per stay and hour: the worst of the last 24 hours in the parts of SOFA that no option changes.
-- Each hour has a daily urine rate if the last 24 hours' outputs cover 22 hours or more with no bladder irrigation.
-- The worst of those rates counts, like any other value, so a gap in charting causes no dip in the score.
{% set drugs = get_sofa_drugs() %}

with measured as (
    select
        stay_key,
        hour,
        min(value) as mean_arterial_pressure
    from {{ ref('int_stay_events') }}
    where variable = 'mean_arterial_pressure'
    group by stay_key, hour
),

infusion_hours as (
    select
        rates.stay_key,
        rates.first_hour + elapsed.number as hour,
        {%- for drug in drugs %}
        max(case when rates.drug = '{{ drug }}' then rates.rate_mcg_kg_min end) as {{ drug }},
        {%- endfor %}
        max({{ sofa_pressor('rates.drug', 'rates.rate_mcg_kg_min') }}) as pressor_points
    from {{ ref('int_pressor_rates') }} as rates
    inner join {{ generate_integers(0, 25000) }} as elapsed on rates.last_hour - rates.first_hour >= elapsed.number
    where rates.drug in ('{{ drugs | join("', '") }}')
    group by rates.stay_key, rates.first_hour + elapsed.number
),

hours as (
    select
        grid.stay_key,
        grid.hour,
        measured.mean_arterial_pressure,
        {%- for drug in drugs %}
        infusion_hours.{{ drug }},
        {%- endfor %}
        infusion_hours.pressor_points,
        urine.urine_ml,
        urine.covered_seconds,
        urine.is_irrigated
    from {{ ref('int_stay_hours') }} as grid
    left join measured on grid.stay_key = measured.stay_key and grid.hour = measured.hour
    left join infusion_hours on grid.stay_key = infusion_hours.stay_key and grid.hour = infusion_hours.hour
    left join {{ ref('int_urine_hours') }} as urine on grid.stay_key = urine.stay_key and grid.hour = urine.hour
),

rolling_extremes as (
    select
        stay_key,
        hour,
        min(mean_arterial_pressure) over last_day as mean_arterial_pressure,
        {%- for drug in drugs %}
        max({{ drug }}) over last_day as {{ drug }},
        {%- endfor %}
        max(pressor_points) over last_day as pressor_points,
        {{ daily_urine_rate('last_day') }} as urine_ml_per_day
    from hours
    window last_day as {{ last_24_hours() }}
)

select
    stay_key,
    hour,
    mean_arterial_pressure,
    {%- for drug in drugs %}
    {{ drug }},
    {%- endfor %}
    pressor_points,
    min(urine_ml_per_day) over {{ last_24_hours() }} as urine_ml_per_day
from rolling_extremes
