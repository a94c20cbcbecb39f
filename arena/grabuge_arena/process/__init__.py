"""Starting and ending bots: their pipes, their supervisors and the sandbox."""
