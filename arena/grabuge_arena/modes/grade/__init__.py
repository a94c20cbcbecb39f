"""`grade`: every student's work by a deadline, against the same opponents on the same cards."""
