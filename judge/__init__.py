"""The domain: records, protocols and statistics. No database and no Qt."""
