-- The features of each of requested_rows, in no particular order.
select requested_rows.row_index, {columns}
from {features} as features
inner join requested_rows using (stay_id, hour)
