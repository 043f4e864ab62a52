"""The analyses: each composes the layers below, and returns a result."""
