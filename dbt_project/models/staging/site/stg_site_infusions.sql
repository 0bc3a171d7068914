-- One row per medication that is an infusion: it has a rate, or is parenteral and either lasts or is followed by another
-- entry within two hours. Norepinephrine, dopamine, dobutamine and vasopressin are infusions even in a lone entry.
-- An entry with neither rate nor end is only the order, if rates of that vasopressor begin within a day of it.
-- One with no end lasts until the drug's next row. Where its times are not known, a second row with no end says so.
{{ config(materialized='recorded_table', meta={'only_for': 'site'}) }}

with medications as (
    select
        medications.*,
        pressors.meaning as pressor,
        {{ get_rate_end('medications.started_at', 'medications.patient_number, medications.drug', 'medications.rate') }} as rate_ended_at,
        max(case when medications.has_rate then medications.started_at end) over (
            partition by medications.patient_number, coalesce(pressors.meaning, medications.drug) order by medications.started_at
            range between interval '14400' second preceding and interval '1' second preceding
        ) is null and max(case when medications.has_rate then medications.started_at end) over (
            partition by medications.patient_number, coalesce(pressors.meaning, medications.drug) order by medications.started_at
            range between current row and interval '24' hour following
        ) is not null as precedes_rates
    from {{ ref('stg_site_medication_rows') }} as medications
    left join {{ select_pattern_matches('route', 'select distinct route from ' ~ ref('stg_site_medication_rows')) }} as routes
        on medications.route = routes.text
    left join {{ select_pattern_matches('infusion', 'select distinct drug from ' ~ ref('stg_site_medication_rows')) }} as pressors
        on medications.drug = pressors.text
    where
        not medications.is_other_patient
        and not medications.is_repeated
        and (medications.has_rate or coalesce(routes.meaning, 'parenteral') = 'parenteral')
),

infusions as (
    select * from medications
    where
        coalesce(rate <> 0, true)
        and (
            has_rate
            or is_end_unknown
            or ended_at > started_at
            or (not precedes_rates and rate_ended_at <= started_at + interval '2' hour)
            or (not precedes_rates and pressor in ('norepinephrine', 'dopamine', 'dobutamine', 'vasopressin'))
        )
)

select
    infusions.drug as code,
    infusions.patient_number,
    infusions.started_at,
    case when not copies.is_marker then coalesce(infusions.ended_at, infusions.rate_ended_at) end as ended_at,
    cast(null as timestamp) as known_at,
    infusions.rate,
    infusions.rate_unit,
    cast(case when infusions.rate is null then 1 end as double) as amount,
    cast(null as double) as order_weight_kg,
    false as is_void
from infusions
inner join (values (false), (true)) as copies (is_marker)
    on not copies.is_marker or infusions.is_end_unknown or infusions.has_date_only
