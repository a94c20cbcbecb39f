"""`python -m grabuge_bots.builtin NAME`: how the referee starts a built-in, whatever PATH holds."""

import sys

from grabuge_bots.builtin import main

sys.exit(main())
