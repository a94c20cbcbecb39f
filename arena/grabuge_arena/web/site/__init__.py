"""A league as static files: a public site, and a private pack for each entry."""
