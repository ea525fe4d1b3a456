"""Measures leakscan beside plain runs and other tools. Run it as `./dev bench`."""
