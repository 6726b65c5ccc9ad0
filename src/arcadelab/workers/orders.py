"""A job, packed for a process that has none of the caller's modules yet."""

import os
import pickle
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cloudpickle

from arcadelab.study.job import Job


@dataclass(frozen=True)
class Order:
    """Dask and the launcher pass it on. Only the run's own process unpacks the job, which may name the user's code."""

    folder: Path
    hang_seconds: float
    working_folder: Path
    import_path: list[str]
    pickled_job: bytes

    @classmethod
    def of(cls, job: Job) -> Self:
        import_path = [str(Path(entry).absolute()) for entry in sys.path]
        return cls(job.folder, job.options.hang_seconds, Path.cwd(), import_path, cloudpickle.dumps(job))

    def stand_in_for_the_caller(self) -> None:
        """Make modules and relative paths mean here what they meant to the caller."""
        sys.path += [entry for entry in self.import_path if entry not in sys.path]
        # Where this machine lacks the folder, a relative path must not find some other file.
        os.chdir(self.working_folder if self.working_folder.is_dir() else self.folder)

    def job(self) -> Job:
        job: Job = pickle.loads(self.pickled_job)
        return job
