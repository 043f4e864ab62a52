"""A run as plain tables and metadata, and its folder."""
