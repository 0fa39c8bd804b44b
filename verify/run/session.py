"""One run from start to end, as both doors make it: claims in, reports out."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from verify.results import Change, ClaimResult, Comparison, ImportFailure, Run, Settings
from verify.results.files import InputError, write_record
from verify.run.baseline import Baseline, holds_results, read_results
from verify.run.campaign import Campaign
from verify.run.catalogue import Catalogue, Entry, shown_path
from verify.run.drawings import DRAWING, drawings
from verify.run.engines import NUMERIC_ENGINE, PROOF_ENGINE
from verify.run.memory import Memory
from verify.run.merging import Sources, merge
from verify.run.output import Output
from verify.run.reproduce import run_command
from verify.run.selection import Selection
from verify.run.signals import interrupts_deferred
from verify.run.versions import versions_among
from verify.run.workers import LocalPool, Pool, allow_deep_trees, warm_up

# SymPy is slow to load, and the kernel loads it only at its first sum.
WORKERS_MODULES = (PROOF_ENGINE, NUMERIC_ENGINE, DRAWING, "sympy")


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    selection: Selection
    settings: Settings
    out: Path
    baseline: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    # Whether the answers of earlier runs may stand in for the engines.
    reuse: bool = True
    # How many of the slowest claims a terminal lists, with 0 for all.
    durations: int | None = None

    @classmethod
    def of(cls, selection: Selection, options: Mapping[str, Any]) -> "Request":
        """From the values of `RUN_OPTIONS`, where None stands for the default."""
        given = {f.name: options[f.name] for f in fields(Settings) if options[f.name] is not None}
        out = options["out"] or Path("reports")
        where = (options["baseline"], options["jobs"], options["scheduler"])
        return cls(
            selection, Settings(**given), out, *where, _reuses(options), options.get("durations")
        )


def _reuses(options: Mapping[str, Any]) -> bool:
    """A gate takes nothing on trust, unless it is told to. A watch has no status to gate on."""
    refusing = [name for name in ("fresh", "cold") if options[name]]
    if refusing and options["reuse"]:
        raise InputError(f"--reuse contradicts --{refusing[0]}, which reuses nothing. Give one.")
    is_gate = (options["baseline"] or options.get("update_baseline")) and not options.get("watch")
    return bool(options["reuse"] or not (refusing or is_gate))


class Session:
    def __init__(self, request: Request, pool: LocalPool | None = None) -> None:
        allow_deep_trees()
        self.request = request
        self.output = Output(request.out)
        self.catalogue = Catalogue()
        self.baseline = Baseline.read(request.baseline) if request.baseline else Baseline()
        self._memory = Memory(
            request.out, reuse=request.reuse, on_cluster=request.scheduler is not None
        )
        self._tried: list[Path] = []
        # It starts no process until it has a task. It draws the report of a cluster's run too.
        self._local = pool or LocalPool(request.jobs)
        self._cluster: Pool | None = None

    def campaign(self) -> Campaign:
        pool: Pool = self._local
        if self.request.scheduler is not None:
            from verify.run.cluster import ClusterPool

            pool = self._cluster = ClusterPool(self.request.scheduler)
        return Campaign(pool, self.request.settings, self._memory, self.baseline.witnesses)

    def warm_up(self, files: Iterable[Path]) -> None:
        """If work is likely, have one worker load the engines while we load these files."""
        if self.request.scheduler is None and self._memory.predates(files):
            warm_up(self._local, WORKERS_MODULES)

    def close(self) -> None:
        """Stop the workers."""
        self._local.close()
        if self._cluster:
            self._cluster.close()
            self._cluster = None

    def load(self, file: Path) -> ImportFailure | None:
        self._tried.append(file.resolve())
        return self.catalogue.load(file)

    def select(self) -> list[str]:
        """Load the selection's files, and return the ids that are stated there and match."""
        files = self.request.selection.files()
        self.warm_up(files)
        for file in files:
            _require_readable_name(file)
            self.load(file)
        stated = [record.id for record in self.catalogue.stated_in(set(map(shown_path, files)))]
        stated += [entry.id for entry in self.catalogue.not_checked]
        return list(filter(self._selection().matches, stated))

    def needed(self, selected: Iterable[str]) -> list[Entry]:
        """The claims to check for these ids, some of which may be of entries not to be checked."""
        return self.catalogue.needed(id for id in selected if id in self.catalogue.entries)

    def vanished(self) -> list[Change]:
        return self.baseline.vanished(self._selection(), self.catalogue.entries)

    def finish(
        self,
        selected: Collection[str],
        results: Mapping[str, ClaimResult],
        used: Collection[tuple[str, str]],
    ) -> Run:
        """Add what has finished to the reports, and return that alone. `used` are versions."""
        with interrupts_deferred(), closing(self):
            sources = self._sources()
            run = merge(Run(claims=()), self._assemble(selected, results), sources)
            run = replace(run, versions=versions_among(used))
            compared_with = self.request.baseline
            is_own = compared_with is not None and self.output.is_results(compared_with)
            self._memory.save(run.claims)
            if run.partial:
                # The workers may be busy for long, or have been told to stop as we were.
                self.close()
            draw = partial(drawings, memory=self._memory, pool=None if run.partial else self._local)
            whole = self.output.update(run, sources, self.baseline if is_own else None, draw)
            self._memory.prune({*(claim.id for claim in whole.claims), *whole.unfinished})
        return run

    def accept(self, run: Run, target: Path) -> None:
        """Make a finished run the baseline in `target`, for the claims that it selected."""
        if self.output.is_results(target) or holds_results(target):
            sources = self._sources()
            stored = merge(read_results(target), run, sources)
            unmet = sources.unsettled(self.baseline.unmet(stored.claims), run)
            write_record(target, replace(stored, still_expected=unmet))
        else:
            self.baseline.write(target, run.claims, gone={change.id for change in self.vanished()})

    def with_command(self, result: ClaimResult) -> ClaimResult:
        words = _arguments([result.file], result.id)
        return replace(result, reproduce=run_command(self.request.settings, *words))

    def _selection(self) -> Selection:
        catalogue = self.catalogue
        ids = {*catalogue.entries, *(e.id for e in catalogue.not_checked), *self.baseline.ids}
        return replace(self.request.selection, ids=frozenset(ids))

    def _sources(self) -> Sources:
        return Sources(self.catalogue, self._selection(), self._tried)

    def _assemble(self, selected: Collection[str], results: Mapping[str, ClaimResult]) -> Run:
        """All but the chains and files, which `merge` finds for any set of claims."""
        catalogue, selection, settings = (
            self.catalogue,
            self.request.selection,
            self.request.settings,
        )
        ids = [entry.record.id for entry in self.needed(selected)]
        claims = tuple(self.with_command(results[id]) for id in ids if id in results)
        words = _arguments(map(str, selection.paths), selection.keyword)
        return Run(
            unfinished=tuple(id for id in ids if id not in results),
            settings=settings,
            reproduce=run_command(settings, *words),
            import_failures=tuple(catalogue.failures),
            warnings=tuple(catalogue.warnings),
            baseline=self._compare(claims),
            claims=claims,
            not_checked=tuple(e for e in catalogue.not_checked if e.id in selected),
        )

    def _compare(self, claims: Iterable[ClaimResult]) -> Comparison | None:
        if self.request.baseline is None:
            return None
        changes = [*filter(None, map(self.baseline.change, claims)), *self.vanished()]
        return Comparison(self.request.baseline.as_posix(), tuple(changes))


def _arguments(paths: Iterable[str], keyword: str) -> list[str]:
    """Spelled so that neither is taken for an option."""
    words = [f"./{path}" if path.startswith("-") else path for path in paths]
    if keyword:
        words += ["-k", f"({keyword})" if keyword.startswith("-") else keyword]
    return words


def _require_readable_name(file: Path) -> None:
    """Ids and paths are stored as UTF-8, which has no place for bytes that Python cannot decode."""
    shown = shown_path(file)
    try:
        (file.parent.name + shown).encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"the path {file} is not text in this locale. Set PYTHONUTF8=1, or rename it."
        ) from error
