"""The referee, leagues, ratings and reports behind the commands. None of it is public API."""
