"""Results from elsewhere, read into the records that the report ranks."""
