"""A whole run: its config, plan, jobs, lock and provenance."""
