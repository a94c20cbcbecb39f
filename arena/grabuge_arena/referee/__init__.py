"""One game among processes: launching, pipes, clocks and the sandbox."""
