-- One row per stay and hour for which features are computed. Training and prediction substitute the rows that they need.
{{ config(materialized='recorded_view') }}

select
    stay_key,
    hour
from {{ ref('int_observations') }}
