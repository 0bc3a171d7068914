select concat('has ', count(*), ' rows for {0} ', {0}, '.')
from this
group by {0}
having count(*) > 1
