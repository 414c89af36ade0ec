"""When a watched job's GPU had run dry. A recording's reader, `device_clock.rs`, has the reasoning.

It is worked out here for a watched job, since days of device events would not fit into its trace.
"""

from __future__ import annotations

import bisect
from typing import Any

ADJACENT_SECONDS, BEHIND_SECONDS = 1e-4, 1e-3
# A GPU that is behind at fewer of its events than this may not be in use at all.
IN_USE_SHARE = 0.05


class DryTimes:
    def __init__(self) -> None:
        self.last: tuple[float, str] | None = None
        self.lag = 0.0
        self.events = self.events_behind = 0
        self.starts: list[float] = []
        self.ends: list[float] = []

    def add(self, events: list[Any]) -> float:
        """Gives the seconds for which the GPU was starved."""
        starved = 0.0
        for moment, seconds, kind in events:
            if self.last:
                earlier, before = self.last
                is_a_wait = before in ("asked", "validating") and kind == "given"
                start = moment - seconds if is_a_wait else earlier + self.lag
                has_run_dry = is_a_wait and seconds > ADJACENT_SECONDS
                self.lag = 0.0 if has_run_dry else max(self.lag + seconds - (moment - earlier), 0.0)
                start = max(start + (self.lag if kind in ("asked", "validating") else 0.0), earlier)
                if start < moment:
                    self.starts.append(start)
                    self.ends.append(moment)
                    starved += moment - start if is_a_wait and before == "asked" else 0.0
                self.events += 1
                self.events_behind += self.lag > BEHIND_SECONDS
            self.last = moment, kind
        return starved

    def is_in_use(self) -> bool:
        return self.events_behind > IN_USE_SHARE * self.events

    def is_dry_at(self, moment: float) -> bool:
        # No event comes in a long pause, and the GPU has soon done what it had.
        if self.last is None or moment > self.last[0]:
            return self.last is None or moment > self.last[0] + self.lag
        index = bisect.bisect_left(self.ends, moment)
        return index < len(self.ends) and self.starts[index] <= moment

    def forget_before(self, moment: float) -> None:
        index = bisect.bisect_left(self.ends, moment)
        del self.starts[:index], self.ends[:index]
