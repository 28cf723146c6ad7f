"""A host that opens a plugin's editor again each time it is closed, and fails if a thread stays behind."""

import ctypes
import os
import sys
import time

import dawdreamer

INSTANCE_THREADS = 2  # The worker and the analysis, which end with the instance.
X_QUERY_TREE = 15
REQUEST_CODE_OFFSET = 33  # In an XErrorEvent.


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_ubyte))
def on_x_error(_display, event):
    """As it closes, DawDreamer can ask for the parent of a frame that the window manager has removed."""
    request = event[REQUEST_CODE_OFFSET]
    if request != X_QUERY_TREE:
        print("X error in request", request, file=sys.stderr, flush=True)
        os._exit(1)
    return 0


def threads():
    return len(os.listdir("/proc/self/task"))


ctypes.CDLL("libX11.so.6").XSetErrorHandler(on_x_error)
engine = dawdreamer.RenderEngine(48000, 128)
plugin = engine.make_plugin_processor("earprint", sys.argv[1])
at_rest = threads() + INSTANCE_THREADS
for _ in range(int(sys.argv[2])):
    plugin.open_editor()
    # The window's threads end a moment after it has gone.
    deadline = time.monotonic() + 30
    while threads() > at_rest:
        assert time.monotonic() < deadline, f"{threads()} threads, where {at_rest} may stay"
        time.sleep(0.01)
    print("closed", flush=True)
