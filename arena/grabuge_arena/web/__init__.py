"""The HTML report and the replay viewer."""
