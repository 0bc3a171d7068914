-- One row per stay and hour in which only one of us starts an antibiotic, among the rows that eICU files under that stay.
with filed as (
    select patientunitstayid as stay_id, coalesce(nullif(drugstartoffset, 0), drugorderoffset) as minutes from raw_eicu.medication
    union select patientunitstayid, infusionoffset from raw_eicu.infusiondrug
),

ours as (
    select records.*, stays.stay_id, hour_of(stays.icu_in_at, records.started_at) as hour
    from int_antibiotic_records as records
    inner join int_stays as stays using (patient_key)
    semi join filed on filed.stay_id = stays.stay_id and filed.minutes = date_diff('minute', stays.icu_in_at, records.started_at)
),

counted as (
    from ours where dropped_because is null
),

named_orders as (
    select patientunitstayid as stay_id, floor(drugstartoffset / 60) as hour, drugname, drugstartoffset from raw_eicu.medication
)

select
    stay_id,
    hour,
    case
        when 'withdrawn before its start' in reasons then 'An order that was withdrawn before its start counts'
        when 'rewritten or cancelled' in reasons then 'A cancelled order counts'
        when list_has_any(reasons, ['not by a systemic route', 'an undecided route']) then 'An order by a local route, or by none, counts'
        when 'not a drug for acute bacterial infection' in reasons then 'A request that the pharmacy choose the dose counts'
        when exists (from named_orders as orders where orders.stay_id = theirs.stay_id and orders.hour = theirs.hour and drugstartoffset = 0)
            then 'A missing start counts as admission'
        when exists (
            from raw_eicu.infusiondrug
            where patientunitstayid = stay_id and floor(infusionoffset / 60) = hour and coalesce(try_cast(drugrate as double), 0) = 0
        ) then 'An infusion with no rate counts'
    end as cause
from (
    select stay_id, hour, list(dropped_because) as reasons
    from ricu_antibiotics anti join counted using (stay_id, hour) left join ours using (stay_id, hour)
    group by all
) as theirs

union all

select
    stay_id,
    hour,
    min(case
        when is_administration then null
        when not exists (from named_orders as orders where orders.stay_id = counted.stay_id and orders.hour = counted.hour and drugname = drug)
            then 'An order with a code and no name is missed'
        when not regexp_matches(lower(drug), 'cipro|flagyl|maxipime|metronid|tazobactam|zosyn|cefazolin|cefepime|azithro|clinda|vanco|ofloxa|levaq|pipera|roceph')
            then 'A drug is missing from the pattern'
    end) as cause
from counted anti join ricu_antibiotics using (stay_id, hour)
group by all
