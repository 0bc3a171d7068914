-- The features after each whole stay is filled forwards and backwards. This leaks later hours on purpose.
with observations as (
    select
        stay_id,
        hour,
        coalesce(
            last_value(columns(* exclude (stay_id, hour)) ignore nulls) over (stay rows unbounded preceding),
            first_value(columns(* exclude (stay_id, hour)) ignore nulls)
                over (stay rows between current row and unbounded following)
        ) as "\0"
    from observations
    window stay as (partition by stay_id order by hour)
)

select * from ({feature_sql})
