"""The plugins are in test/support."""
pytest_plugins = ["seeds", "skips", "outside"]
