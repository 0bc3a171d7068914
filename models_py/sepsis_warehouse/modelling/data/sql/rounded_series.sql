-- The values of each of signed_stays, as integers in order of measurement.
select stay_index, cast(round(value * {scale}) as bigint) as rounded
from ({series}) as series
inner join signed_stays on cast(series.stay_id as varchar) = signed_stays.stay_id
where value is not null
order by stay_index, measured, rounded
