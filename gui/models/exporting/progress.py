"""One rising figure over all the passes of an export."""

import time
from collections.abc import Sequence

from stabilizer import Progress

NEARLY_DONE = 0.99  # the file is still to be finished after its last frame
LEAST_TO_JUDGE = 0.01, 1.0  # the share and the seconds from which the time left is estimated


class ExportProgress:
    """The share of an export that is done, and the time left.

    `writes` has the weight of each file that it is to write. Which passes of analysis will come is not known,
    so each takes `analysis_share` of what is left for the next file.
    """

    def __init__(self, writes: Sequence[float], analysis_share: float) -> None:
        self.share = 0.0
        self.seconds_left: float | None = None
        self._writes, self._analysis_share = [*writes], analysis_share
        self._latest: Progress | None = None
        self._start = self._span = 0.0  # of the present pass, as shares
        self._first = 0.0, 0.0  # the share and the time at the first report

    def update(self, progress: Progress) -> None:
        latest, self._latest, now = self._latest, progress, time.monotonic()
        if not latest or latest.stage != progress.stage or progress.done < latest.done:
            if latest and latest.stage == "render" and len(self._writes) > 1:
                del self._writes[0]
            part = self._analysis_share if progress.stage == "analyze" else 1
            self._start, self._span = (
                self.share,
                (1 - self.share) * part * self._writes[0] / sum(self._writes),
            )
        if progress.total:
            reached = self._start + self._span * progress.done / progress.total
            self.share = min(max(reached, self.share), NEARLY_DONE)
        if not latest:
            self._first = self.share, now
        gained, elapsed = self.share - self._first[0], now - self._first[1]
        if gained >= LEAST_TO_JUDGE[0] and elapsed >= LEAST_TO_JUDGE[1]:
            self.seconds_left = elapsed * (1 - self.share) / gained
