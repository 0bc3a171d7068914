"""Charts, tables, number formats and the HTML frame that every page shares."""
