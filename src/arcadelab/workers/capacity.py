"""How many runs fit on this machine at once."""

from collections.abc import Sequence

from arcadelab.errors import InputError
from arcadelab.machine.limits import free_memory_mb
from arcadelab.study.job import Job


def workers_that_fit(jobs: Sequence[Job], wanted: int) -> int:
    """Up to `wanted`, for the largest runs together. Refuses a run that does not fit alone."""
    free = free_memory_mb()
    largest = sorted(jobs, key=lambda job: -job.memory_mb)[:wanted]
    if largest and largest[0].memory_mb > free:
        keys = largest[0].agent.settings.footprint().keys_to_lower
        raise InputError(
            f"{largest[0].label}: needs about {largest[0].memory_mb / 1024:,.1f} GB of memory, "
            f"and {free / 1024:,.1f} GB are free. Lower {keys}."
        )
    while sum(job.memory_mb for job in largest) > free:
        largest.pop()
    return max(1, len(largest))
