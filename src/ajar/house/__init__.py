"""What every other part stands on: settings, clock, database and the record."""
