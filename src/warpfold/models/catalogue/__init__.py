"""The named models: their entries, specs and tuning."""
