-- One row per stay and hour of a task, with its label and patient.
select task.stay_id, task.hour, cast(task.label as tinyint) as label, stays.patient_id
from (select stay_id, {hour} as hour, {label} as label from {task}) as task
inner join {stays} as stays on task.stay_id = stays.stay_id
order by task.stay_id, task.hour
