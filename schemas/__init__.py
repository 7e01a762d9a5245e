"""JSON Schemas (2020-12) for rows, the manifest, runs and replies."""
