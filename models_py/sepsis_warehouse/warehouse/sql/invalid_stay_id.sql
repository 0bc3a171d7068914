-- The first id of `stay_ids` that cannot become a key. The limit is get_key_span() in the dbt project.
select stay_id, count(*) from ($stay_ids)
group by stay_id
having count(*) > 1 or stay_id not between 0 and $max_stay_id
order by stay_id
limit 1
