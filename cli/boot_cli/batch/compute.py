"""This module computes a plan's jobs, which share the workers and the tables that were read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from boot.analysis.run import analyse, check_study
from boot.design.study import Study
from boot.parallel.workers import Workers, open_workers
from boot.report.csv_text import csv_bytes
from boot.report.documents import document_bytes
from boot.report.limits import refuse_unfit_study
from boot.results.summary import Summary
from boot.tables.needs import needs_of
from boot_cli.batch.inputs import Snapshot, Sources, find_inputs, take_snapshot
from boot_cli.batch.plan import Job, Plan, as_keys
from boot_config.errors import InputError
from boot_config.tables import TableSettings

# How many ways of grouping one data set stay in memory. Jobs mostly alternate between two.
_STUDIES_KEPT = 4


@dataclass(frozen=True)
class Computed:
    summary: Summary
    content: bytes
    # File name -> a figure or table.
    documents: dict[str, bytes]
    snapshot: Snapshot


class _Reading:
    """What has been read of one data set, all of it as `snapshot` describes."""

    def __init__(self, sources: Sources, snapshot: Snapshot) -> None:
        self.sources, self.snapshot = sources, snapshot
        self.tables: dict[Any, Any] = {}
        self.studies: dict[str, Study] = {}
        # Hashed again once, since timestamps are coarse; by then any change leaves a new one.
        self.has_same_content = cache(snapshot.has_same_content)


class Computer(ExitStack):
    """Holds one data set at a time, so give it jobs `in_reading_order`."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._open = cache(
            lambda threads, cluster: self.enter_context(open_workers(threads, cluster))
        )
        self._reading: _Reading | None = None

    def connect(self, jobs: Iterable[Job]) -> list[Workers]:
        """Open each job's workers. Call it before any work, so that a bad cluster stops the run."""
        places = [(job.settings.threads, job.settings.cluster) for job in jobs]
        return [self._open(None if cluster else threads, cluster) for threads, cluster in places]

    def compute(self, job: Job, snapshot: Snapshot, *, with_documents: bool = True) -> Computed:
        """Run a job. `snapshot` spares hashing its files again, if they have not been touched."""
        [workers], outputs = self.connect([job]), job.documents if with_documents else {}
        with self._read(job, snapshot) as (study, snapshot):
            kept = any(output.needs_replicates for output in outputs.values())
            summary = analyse(study, job.settings, workers=workers, keep_replicates=kept)
            documents = {
                name: document_bytes(summary, study, output, workers)
                for name, output in outputs.items()
            }
        return Computed(summary, csv_bytes(summary.to_columns()), documents, snapshot)

    def check(self, job: Job, snapshot: Snapshot) -> None:
        """Raise what would stop the job before its resampling."""
        with self._read(job, snapshot) as (study, _):
            check_study(study, job.settings)

    @contextmanager
    def _read(self, job: Job, snapshot: Snapshot) -> Iterator[tuple[Study, Snapshot]]:
        """Yield the job's study, and the state of the files that it was read from."""
        if self._reading is None or self._reading.sources != job.sources:
            files = find_inputs(self._plan, [job])[job.sources]
            if files != snapshot.files or not snapshot.is_untouched():
                snapshot = take_snapshot(self._plan, job.sources, files)
            self._reading = _Reading(job.sources, snapshot)
        reading = self._reading
        try:
            study = self._study(job, reading)
            for output in job.documents.values():
                refuse_unfit_study(output, study)
            yield study, reading.snapshot
        except ConnectionError:
            # The next job connects anew, and so fails within seconds if the cluster is still down.
            self._open.cache_clear()
            raise
        except Exception as error:
            # A file that is still being written looks like bad input; name the true cause.
            self._refuse_changed(reading, ())
            if isinstance(error, InputError):
                raise InputError(as_keys(error)) from None
            raise
        if not isinstance(study.groups, Sequence):
            self._refuse_changed(reading, study.files)

    def _study(self, job: Job, reading: _Reading) -> Study:
        from boot.tables.read import read_study

        settings = job.settings
        # With a cluster, a study need not fit in this machine's memory; ROC bands go over it often.
        has_roc = any(output.plot_kind == "roc" for output in job.documents.values())
        lazy = settings.cluster is not None and not has_roc
        given = {
            name: getattr(settings, name) for name in TableSettings.model_fields if name in job.keys
        }
        key = repr([needs_of(settings), given, lazy, "metric" in job.keys])
        study = reading.studies.pop(key, None)
        if study is None:
            paths = [self._plan.locate(entry) for entry in job.data]
            study = read_study(paths, settings, lazy=lazy, cache=None if lazy else reading.tables)
            if isinstance(study.groups, Sequence):
                self._refuse_changed(reading, study.files)
        if len(reading.studies) == _STUDIES_KEPT:
            del reading.studies[next(iter(reading.studies))]
        reading.studies[key] = study
        return study

    def _refuse_changed(self, reading: _Reading, files_read: Sequence[Path]) -> None:
        with suppress(OSError):
            is_covered = set(files_read).issubset(reading.snapshot.files)
            if is_covered and reading.snapshot.is_untouched() and reading.has_same_content():
                return
        self._reading = None
        raise InputError("its input changed while it was being read. Run the plan again.")


def in_reading_order(jobs: Iterable[Job]) -> list[Job]:
    """Keep the plan's order, except that jobs on the same data follow one another."""
    by_data: dict[Sources, list[Job]] = {}
    for job in jobs:
        by_data.setdefault(job.sources, []).append(job)
    return [job for together in by_data.values() for job in together]
