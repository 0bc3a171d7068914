-- Parameters: source, release, is_synthetic, core_name and the release's raw tables.
insert into meta.sources
select ?, ?, ?, md5(coalesce(string_agg(fingerprint, '' order by relation), '')), ?
from meta.raw_tables where list_contains(?, relation) and rows_kept > 0
