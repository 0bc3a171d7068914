-- One row per drug order. An order with no name takes that of its HICL code: the dictionary's, else the commonest among
-- named orders. If there is none, its therapeutic class still identifies an antibiotic. An order with neither name nor code is dropped.
-- A named drug that was taken from the ward's cabinet has a placeholder for a route, and is often the first dose.
-- An offset of 0 is how a missing time was written. A scheduled order with no stop runs on until hospital discharge.
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

{% set unscheduled = 'once($|[^ ]| [^dpa]| prn)|(^|[^a-z])(one|now|stat|ud)|x ?[1-6]($|[^0-9])|^1x($|[^d ])|stk|pyxis|call|pre-?op|proc|surgery|to or|pacu|otcond|prn|needed' %}

with name_counts as (
    select drughiclseqno, drugname, count(*) as order_count
    from {{ source('eicu', 'medication') }}
    where drugname is not null
    group by drughiclseqno, drugname
),

most_frequent_names as (
    select drughiclseqno, {{ latest_value('drugname', 'order_count') }} as drugname
    from name_counts
    group by drughiclseqno
),

orders as (
    select
        orders.*,
        coalesce(orders.drugname, hicl_items.label, most_frequent_names.drugname) as drug_name,
        coalesce(nullif(orders.drugstartoffset, 0), orders.drugorderoffset) as start_offset,
        greatest(patient.hospitaldischargeoffset, patient.unitdischargeoffset) as discharge_offset,
        not {{ matches_pattern('trim(orders.frequency)', unscheduled) }} and not {{ matches_pattern('orders.prn', 'yes|true') }} as is_scheduled
    from {{ select_eicu_rows('medication') }} as orders
    left join {{ source('eicu', 'patient') }} as patient on orders.patientunitstayid = patient.patientunitstayid
    left join {{ source('dictionary', 'items') }} as hicl_items
        on hicl_items.release = 'eicu' and hicl_items.source_table = 'medication' and cast(orders.drughiclseqno as string) = hicl_items.item_id
    left join most_frequent_names on orders.drughiclseqno = most_frequent_names.drughiclseqno
)

select
    timeline_number,
    coalesce(drug_name, case when gtc = 19 then 'unnamed antibiotic ' else 'drug ' end || cast(drughiclseqno as string)) as drug,
    case
        when drug_name is not null and {{ matches_pattern('frequency', 'pyxis|stk-med|onetime') }} and {{ matches_pattern('routeadmin', 'misc|route|device') }}
            then 'From the cabinet'
        else routeadmin
    end as route,
    {{ get_eicu_timestamp('start_offset') }} as started_at,
    {{ get_eicu_timestamp('coalesce(nullif(drugstopoffset, 0), case when is_scheduled then discharge_offset end)') }} as ended_at,
    {{ get_eicu_timestamp('nullif(drugorderoffset, 0)') }} as ordered_at,
    {{ get_eicu_timestamp(0) }} as unit_admitted_at,
    is_scheduled,
    {{ matches_pattern('drugordercancelled', '^(yes|true)$') }} as is_cancelled
from orders
where drug_name is not null or drughiclseqno is not null
