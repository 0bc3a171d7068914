select printf('has the {0} ''%s''. Write M, F, Male or Female, or leave it empty if unknown.', {0})
from this
where upper(trim({0})) not in ('M', 'F', 'MALE', 'FEMALE', 'U', 'UNKNOWN', 'OTHER', '')
