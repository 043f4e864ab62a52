"""Readers, units and quality control. Hands out `Cells`."""
