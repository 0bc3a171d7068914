-- Parameters: rows read, the files' fingerprint and the selection's digest.
insert into meta.raw_tables
select '$relation', ?, count(*), ?, md5(concat(count(*), ' ', sum(hash(*columns(*))))), ? from $relation
