-- Decimal sums are exact, so the digest does not depend on the order in which threads add them.
select md5(string_agg(stay_id || ':' || total, ',' order by stay_id))
from (select stay_id, {total} as total from {observations} group by stay_id)
