"""Reading stored results: standings, history and exports."""
