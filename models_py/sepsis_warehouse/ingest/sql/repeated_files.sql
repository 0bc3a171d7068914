-- A file of a table, and another that holds over half of its distinct rows. $first_rows has each file's first row index.
-- Of a large table, about a million rows are sampled by their hash, so that both copies of a row are among them.
with files as (
    -- An empty file starts where the next does.
    select first_row, max(file_number) - 1 as file_index
    from unnest($first_rows) with ordinality as starts (first_row, file_number)
    group by first_row
),

sampled as (
    select row_index, row_hash
    from (select row_number() over () - 1 as row_index, hash(*columns(*)) as row_hash from query_table($relation))
    where row_hash % (1 + $first_rows[-1] // 1000000)::ubigint = 0
),

hashes as (
    select file_index, row_hash, count(*) over (partition by file_index) as row_count
    from (select distinct file_index, row_hash from sampled asof join files on sampled.row_index >= files.first_row)
)

select part.file_index, other.file_index
from hashes as part
inner join hashes as other on part.row_hash = other.row_hash and part.file_index <> other.file_index
group by part.file_index, other.file_index, part.row_count
having count(*) > part.row_count / 2
order by part.file_index desc, other.file_index
limit 1
