"""`--every`: the same work again and again, through API outages."""

import time
from collections.abc import Callable
from typing import NoReturn

from kubefathom.errors import ClusterError
from kubefathom.workflows.access import Source


def repeat(source: Source, seconds: float, work: Callable[[], object]) -> NoReturn:
    """Each round starts from a fresh read. Bad input ends it; a cluster's failure only costs that round."""
    while True:
        started = time.monotonic()
        source.forget()
        try:
            work()
        except ClusterError as error:
            source.observer.notice(f"This round failed, and the next will try again: {error}")
        time.sleep(max(0.0, seconds - (time.monotonic() - started)))
