-- One row per case or control and window, with its patient and label.
select {columns}, stays.patient_id, cast(grid.is_case as tinyint) as label
from {features_at_index} as grid
inner join {stays} as stays on grid.stay_id = stays.stay_id
where grid.horizon_hours > 0
order by grid.case_stay_id, grid.stay_id, grid.look_back_hours, grid.horizon_hours
