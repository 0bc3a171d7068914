"""The tables and charts of each section of the report. templates/sections has the text."""
