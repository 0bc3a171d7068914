-- One row: how many stays there are, and how they are labelled.
select
    count(*) as stay_count,
    count(*) filter (is_sepsis) as septic_count,
    count(*) filter (is_sepsis is null) as unknown_count
from labels
