"""Finding more genes like some seeds, and testing whether the seeds hang together."""
