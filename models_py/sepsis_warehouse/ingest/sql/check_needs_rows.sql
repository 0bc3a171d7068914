select 'has a header but no rows{0}. The labels would be wrong without them.'
where not exists (from this)
