"""Errors, options, tables, the executor and common statistics."""
