select format('SOFA''s {} component has {} in any stay.', variable, reason) as note
from $source.data_quality
where action = 'missing'
order by variable, reason
