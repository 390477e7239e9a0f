"""Serves one request of the command, which has parsed the flags and will print the answer.

The arguments are the output and the inputs, and the rest of the request is JSON on standard input. Standard output
gets lines of JSON: progress, and then a result or an error.
"""

import gc
import json
import os
import signal
import sys
import threading
from typing import Any

from .._errors import ArgumentError
from .tasks import perform


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


def _send_progress(done: int, total: int) -> None:
    _send({"done": done, "total": total})


def _stop_with_the_command() -> None:
    """The command holds standard input open. If it is interrupted or killed, this process stops as if by Ctrl-C."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    # Importing Zarr makes many objects and no garbage, and looking among them takes a tenth of a small run.
    gc.set_threshold(200_000)
    output, *inputs = sys.argv[1:]
    request = json.loads(sys.stdin.readline())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command gets Ctrl-C too, and passes it on.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_stop_with_the_command, daemon=True).start()
    try:
        result = perform(request["task"], inputs, output, request["options"], _send_progress)
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:  # Each kind of store has its own errors, and the user needs their text, not a trace.
        _send({"error": str(error) or type(error).__name__, "is_usage": isinstance(error, ArgumentError)})
    else:
        _send({"result": result})
    gc.freeze()  # The interpreter would look among them once more as it ends.


if __name__ == "__main__":
    main()
