"""When a process has been silent for too long. While it takes steps, each phase ends by itself."""

from __future__ import annotations

# Until the first steps on a loader are over, a job may be preparing its data or compiling.
PREPARING_SECONDS = 600.0
STEP_SECONDS = 30.0
# The profiler is slow to start, and to write what it saw.
PROFILING_SECONDS = 120.0
LONGER_THAN_EVER = 5


class Deadline:
    def __init__(self, moment: float, patience: float | None) -> None:
        self.patience = patience
        self.heard_at, self.longest_silence = moment, 0.0
        self.phase, self.is_preparing = "STARTING", True

    def hear(self, moment: float, phase: str, *, is_preparing: bool) -> None:
        if not self.is_preparing:
            self.longest_silence = max(self.longest_silence, moment - self.heard_at)
        self.heard_at, self.phase, self.is_preparing = moment, phase, is_preparing

    def allowed_seconds(self) -> float:
        if self.patience is not None:
            return self.patience
        if self.is_preparing and self.phase not in ("TRIALS", "PROFILING"):
            return PREPARING_SECONDS
        least = PROFILING_SECONDS if self.phase == "PROFILING" else STEP_SECONDS
        return min(max(least, LONGER_THAN_EVER * self.longest_silence), PREPARING_SECONDS)

    def has_passed(self, moment: float) -> bool:
        return moment - self.heard_at > self.allowed_seconds()
