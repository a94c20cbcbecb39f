"""The parts of the Python kit. Import them from `grabuge_bots`."""
