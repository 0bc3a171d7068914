-- The `meta` schema. A warehouse of format 1 already has the tables that are created `if not exists`.
create schema if not exists meta;
create or replace table meta.warehouse as select $format_version as format_version;
create table if not exists meta.sources (
    source varchar, release varchar, is_synthetic boolean, fingerprint varchar
);
create table if not exists meta.raw_tables (
    relation varchar, rows_read bigint, rows_kept bigint, files_fingerprint varchar, fingerprint varchar
);
create table if not exists meta.models (
    model varchar, relation varchar, sql varchar, depends_on varchar[],
    source varchar, fingerprint varchar, built_from varchar
);
alter table meta.sources add column core_name varchar;
alter table meta.raw_tables add column selection varchar;
create table meta.source_options (source varchar, name varchar, value varchar);

$migrate_options;

create view meta.options as
select name, value from meta.source_options
where source = (select arg_min(source, (source not like 'mimic%', source)) from meta.source_options);

-- A fingerprint of the raw rows and options behind each kind of model. See the macro encode_has_events.
create or replace view meta.inputs as
with sources as (
    select
        case when source in $hourly_sources then 'hourly' else 'events' end as kind,
        concat(core_name, fingerprint, (
            select string_agg(name || '=' || value, ',' order by name) from meta.source_options as options
            where options.source = core_name
        )) as inputs
    from meta.sources where core_name is not null
)
select coalesce(kind, 'all') as source, md5(string_agg(inputs, '' order by inputs)) as fingerprint
from sources group by rollup (kind);

create or replace view meta.stale_models as
select model, replace(relation, '"', '') as relation from meta.models
inner join meta.inputs using (source)
where built_from is distinct from inputs.fingerprint;
