-- One row per charted value of one variable.
select stays.stay_id, events.measured_at as measured, events.value
from clinical.int_stay_events as events
inner join core.stays as stays on events.stay_key = stays.stay_key
where events.variable = '{variable}' and stays.source in {releases}
