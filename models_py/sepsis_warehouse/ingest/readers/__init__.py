"""Raw files to typed Arrow tables. No clinical rule lives here."""
