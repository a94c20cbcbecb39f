"""A bot that writes markup and secrets, and forfeits two of its first games."""

import os
import sys

from grabuge_bots import Bot, Option, serve

MARKUP = "</script><img src=x onerror=alert(1)>"


class Moody(Bot):
    options = (Option.string("Weights", "none"),)

    def choose(self, request):
        print("a private remark", file=sys.stderr, flush=True)
        request.info(f"I hold {request.view.hand} {MARKUP}")
        request.metric(calm=7)
        if request.view.turn > 4 and not os.path.exists("crashed"):
            os.mkdir("crashed")
            os._exit(3)
        if request.view.turn > 4 and not os.path.exists("cheated"):
            os.mkdir("cheated")
            return "t7d"
        return request.legal[0]


if __name__ == "__main__":
    serve(Moody())
