"""On a first run, a second process compiles the largest kernel while this one compiles the rest.

numba compiles one function at a time in a process. The result comes back through the cache, so if
the other process fails, the kernel is simply compiled here.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from boot.kernels.listeners import on_compile


@contextmanager
def draws_compiled_aside() -> Iterator[None]:
    """Start that process as soon as any kernel has to be compiled, and end it with this block."""
    with ExitStack() as stack:

        def start() -> None:
            from boot.kernels.compiling import cache_of
            from boot.kernels.multinomial import draw_counts

            if not (cache := cache_of(draw_counts)).awaits_first_entry:
                return
            # -P keeps the user's own modules in the working folder from being imported.
            command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
            with suppress(OSError):
                process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
                cache.filled_by = stack.enter_context(process)
                stack.callback(process.kill)

        with on_compile(start):
            yield


if __name__ == "__main__":
    import gc

    gc.disable()
    import numpy as np

    from boot.kernels.multinomial import draw_counts, key_of, scratch_of
    from boot.kernels.vectors import LANES

    counts = np.ones((1, 1, LANES), np.uint8)
    draw_counts(key_of(0), 0, np.array([0, 1]), counts.copy(), (0, 1), counts, scratch_of(0))
