-- One row per value of MIMIC or eICU, under its item. `releases` lists those of the chosen source.
select
    concat_ws(' ', events.code, '(' || nullif(items.label, events.code) || ')') as code,
    rules.unit,
    rules.unit as dictionary_unit,
    events.variable,
    events.patient_key as patient,
    events.charted_number as number,
    events.dropped_because = 'not a number' as is_text
from clinical.int_events as events
inner join clinical.int_item_rules as rules on events.source = rules.source and events.code = rules.code
left join dictionary.items as items on events.source = items.release and events.code = items.item_id
where not events.is_void and events.source in (from releases)
