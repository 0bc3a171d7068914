-- The fingerprint of each of the user's dictionary files.
select split_part(relation, '.', 2) || '.csv', fingerprint from meta.raw_tables
where relation like 'own_dictionary.%'
