"""The trainer of the network that estimates luck: `python -m grabuge_trainer.luck FOLDER`."""
