-- The columns are a stay's id, start and end. The longest stay in any MIMIC release is under a year.
select concat('has an error: stay ', {0}, ' runs from ', {1}, ' to ', {2}, ', over the limit of 1,000 days. Is a year mistyped?')
from this
where {2} > {1} + interval 1000 days and year({1}) > 1900 and year({2}) < 3000
