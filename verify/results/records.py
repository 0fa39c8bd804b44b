"""Format 1 of results.json, field for field. docs/formats.md describes it.

Stored files must open in every later release. So a field, here or in `Findings`, is never renamed,
removed or given a new meaning, and a new one has a default. Records hold no times or machine names,
so the same claims, seed and options give the same file, but for `reused`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from verify.language import notebook
from verify.language.statement import Statement
from verify.language.syntax.node import Node
from verify.language.syntax.storage import TableReader, TableWriter
from verify.language.typesetting.boxes import Line
from verify.language.user_family import UserFamily
from verify.refute.findings import DEFAULT_DIGITS, Findings, Formula, Violation, Witness
from verify.results.coverage import Coverage, InPrint
from verify.results.diagnosis import Diagnosis

FORMAT = 1

Verdict: TypeAlias = Literal[
    "proved", "conditional", "tested", "refuted", "rejected", "undefined", "vacuous", "inconclusive"
]
Kind: TypeAlias = Literal["claim", "erratum", "axiom"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# The verdicts that come with a witness.
FALSIFIED: tuple[Verdict, ...] = ("refuted", "rejected", "undefined")


def is_expected(kind: Kind, verdict: Verdict) -> bool:
    """Whether an author who states a claim of this kind expects this verdict."""
    if kind == "erratum":
        return verdict in FALSIFIED
    on_trust = kind == "axiom" and verdict == "inconclusive"
    return on_trust or verdict in ("proved", "conditional", "tested")


@dataclass(frozen=True)
class Trials:
    """float64 draws, admissible mpmath trials, and the digits that those began with."""

    screened: int = 0
    mpmath: int = 0
    digits: int = DEFAULT_DIGITS


@dataclass(frozen=True)
class LibraryFact:
    """A fact of the kernel's library that a proof cites."""

    name: str
    text: str
    # Left out of comparisons, so that a corrected citation does not fail the replay of old results.
    source: str = field(compare=False)


@dataclass(frozen=True)
class Residual(Formula):
    """What is left of a failed identity's left side minus its right. It decides nothing."""


@dataclass(frozen=True)
class Potential(Formula):
    """potential ≤ bound, which search found and the certificate proves by induction."""


@dataclass(frozen=True)
class Constant:
    """An unknown that its author asked for. The record's statement has `value` in its place."""

    name: str
    # The statement with the unknown in it.
    question: Mapping[str, Any]
    best: Literal["least", "greatest"] = "least"
    value: Formula | None = None
    about: float | None = None
    # A harder value, as a rational, and what refutes the claim with that in the unknown's place.
    fails_at: str | None = None
    violation: Violation | None = None
    # Why there is no value.
    cause: str = ""

    @classmethod
    def asked(cls, statement: Statement, unknown: Node) -> "Constant":
        return cls(unknown.name, statement.to_json())


@dataclass(frozen=True)
class StoredFamily:
    """An author's family of functions, which a witness may name. Numbers are rows of `terms`."""

    stands_for: int
    formula: int
    given: tuple[int, ...]
    ensures: tuple[int, ...]
    terms: list[Any]

    @classmethod
    def of(cls, family: UserFamily) -> "StoredFamily":
        table = TableWriter()
        variable, formula = table.add(family.stands_for), table.add(family.formula)
        given, ensures = (tuple(map(table.add, part)) for part in (family.given, family.ensures))
        return cls(variable, formula, given, ensures, table.rows)

    def family(self) -> UserFamily:
        node = TableReader(self.terms).node
        given, ensures = (tuple(map(node, rows)) for rows in (self.given, self.ensures))
        return UserFamily(node(self.stands_for), node(self.formula), given, ensures)


@dataclass(frozen=True, kw_only=True)
class ClaimResult:
    """One claim, its verdict, and the evidence."""

    id: str
    verdict: Verdict
    # `is_expected`, and no entry in `errors`.
    as_expected: bool
    # Present exactly when the verdict is in FALSIFIED. `findings.violation` says what fails there.
    witness: Witness | None = None
    trials: Trials = Trials()

    kind: Kind = "claim"
    # The statement as one line of text, and as `Statement.to_json` stores it.
    text: str
    statement: Mapping[str, Any]
    paper: str = ""
    title: str = ""
    note: str = ""
    source: str = ""
    # Where it is stated: a path relative to where the run started, and a line from 1.
    file: str = ""
    line: int = 0
    # The ids of an erratum's repair, of the chain that holds this link, and of the claims in `by`.
    repair: str | None = None
    chain: str | None = None
    cites: tuple[str, ...] = ()
    # The ids of the claims that the printed proof cites. No certificate may assume them for that.
    rests_on: tuple[str, ...] = ()
    families: tuple[StoredFamily, ...] = ()
    # If it is tied to a paper's LaTeX source.
    printed: InPrint | None = None

    # A proof that the kernel accepted, as `proof_to_json` stores it. If it assumes a false claim,
    # the verdict can still be one of FALSIFIED.
    certificate: Any = None
    library: tuple[LibraryFact, ...] = ()
    # The ids of the claims that the certificate assumes.
    uses: tuple[str, ...] = ()
    # Of those, and of the ones that they assume in turn: all that are not proved, and the axioms.
    unproved: tuple[str, ...] = ()
    axioms: tuple[str, ...] = ()
    # The ids of false claims that this one rests on: through `uses` or, with no proof, `needs`.
    depends_on_refuted: tuple[str, ...] = ()
    # Positions, from 0, among the statement's hypotheses.
    unused_hypotheses: tuple[int, ...] = ()
    # How many of the proof's identities SymPy also expanded, on small explicit matrices.
    expansions: int = 0
    residual: Residual | None = None
    potential: Potential | None = None
    constant: Constant | None = None
    # Why it is not proved, or which hints were not. None for a false claim, and if all is proved.
    diagnosis: Diagnosis | None = None

    findings: Findings = field(default_factory=Findings)
    # Why the verdict is `inconclusive`; otherwise empty.
    cause: str = ""
    warnings: tuple[str, ...] = ()
    # Faults of this program: an engine crashed, or the two engines contradict each other.
    errors: tuple[str, ...] = ()
    # The engines that ran out of time, from "proof" and "numeric".
    timed_out: tuple[str, ...] = ()
    # What was taken from an earlier run and not checked again: the answer of the "proof" or the
    # "numeric" engine, or the proof of a "cited" claim that this one's proof assumes.
    reused: tuple[str, ...] = ()
    # A shell command that checks this claim again.
    reproduce: str = ""

    @property
    def needs(self) -> tuple[str, ...]:
        """The ids of the claims whose verdicts must be known before this record is complete."""
        return tuple(dict.fromkeys(self.cites + self.rests_on))

    def stated(self) -> Statement:
        return Statement.from_json(self.statement)

    @property
    def point(self) -> Witness | None:
        """The witness, with the text of each value that is a closed form."""
        forms = self.findings.violation.closed_forms if self.findings.violation else {}
        texts = {name: form.text for name, form in forms.items()}
        return None if self.witness is None else {**self.witness, **texts}

    def _typeset(self) -> Iterable[Line]:
        heading = f"{self.title or self.id}: {self.verdict}"
        return notebook.stated(heading, self.stated(), self.point)

    def _repr_html_(self) -> str:
        return notebook.as_html(self._typeset())

    def _repr_latex_(self) -> str:
        return notebook.as_latex(self._typeset())


@dataclass(frozen=True, kw_only=True)
class ChainResult:
    """A derivation. Its links are claims of the same run."""

    id: str
    # The ids of all its links, in order. A selection or an interruption can leave some unchecked.
    links: tuple[str, ...]
    # The id of the first link whose verdict is in FALSIFIED.
    first_broken: str | None = None
    paper: str = ""
    title: str = ""
    note: str = ""
    source: str = ""
    file: str = ""
    line: int = 0


@dataclass(frozen=True, kw_only=True)
class Unchecked:
    """A statement of a paper that its author chose not to state as a claim."""

    id: str
    title: str
    reason: str
    paper: str = ""
    source: str = ""
    file: str = ""
    line: int = 0
    printed: InPrint | None = None


@dataclass(frozen=True)
class About:
    """A paper's name, and the ids of its main results in its own order."""

    title: str
    authors: str = ""
    headlines: tuple[str, ...] = ()


@dataclass(frozen=True)
class SourceFile:
    """A file of claims. Its description is its docstring."""

    file: str
    paper: str
    description: str = ""
    # If it calls `describe_paper`.
    about: About | None = None


@dataclass(frozen=True)
class ImportFailure:
    """A file whose claims could not be read. `message` is one line; `detail` is the traceback."""

    file: str
    message: str
    line: int = 0
    detail: str = ""
    # `file:line` in a paper's source, if the fault lies there.
    printed_at: str = ""


@dataclass(frozen=True)
class FileWarning:
    """A likely slip in a file of claims that belongs to no claim."""

    file: str
    line: int
    message: str


@dataclass(frozen=True, kw_only=True)
class Expectation:
    """What the regression gate needs of a claim. A claim's record reads as one."""

    id: str
    verdict: Verdict
    kind: Kind = "claim"
    file: str = ""
    text: str = ""
    # A baseline holds the fingerprint of the statement, and a claim's record the statement itself.
    fingerprint: str = ""
    statement: Mapping[str, Any] | None = None
    witness: Witness | None = None
    printed: InPrint | None = None
    constant: Constant | None = None


@dataclass(frozen=True)
class Change:
    """One difference from a baseline."""

    id: str
    kind: Literal["weaker", "vanished", "restated", "unrefuted", "new", "stronger"]
    # Whether it fails the gate.
    regression: bool
    # One sentence, without the id.
    message: str
    before: Verdict | None = None
    after: Verdict | None = None


@dataclass(frozen=True)
class Comparison:
    """A run against the baseline in `file`."""

    file: str
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options that can change a verdict. None is the default for each claim, or no limit."""

    seed: int = 0
    trials: int | None = None
    screen: int | None = None
    digits: int = DEFAULT_DIGITS
    timeout: float | None = None
    cold: bool = False


@dataclass(frozen=True)
class Kept:
    """The ids of claims whose records come from an earlier run, and how that run was made."""

    claims: tuple[str, ...]
    settings: Settings
    versions: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Run:
    """The whole of results.json. Claims are in their authors' order, file by file."""

    format: int = FORMAT
    # Whether a run stopped early, and the ids of the claims that it did not finish.
    partial: bool = False
    unfinished: tuple[str, ...] = ()
    settings: Settings = Settings()
    # Of this package, Python and the libraries that compute.
    versions: Mapping[str, str] = field(default_factory=dict)
    # A shell command that repeats the run.
    reproduce: str = ""
    # `settings`, `versions`, `reproduce` and `baseline` do not concern these claims.
    kept: tuple[Kept, ...] = ()
    import_failures: tuple[ImportFailure, ...] = ()
    warnings: tuple[FileWarning, ...] = ()
    baseline: Comparison | None = None
    # Where this file was its own baseline: what it held of the claims that have regressed.
    still_expected: tuple[Expectation, ...] = ()
    files: tuple[SourceFile, ...] = ()
    claims: tuple[ClaimResult, ...]
    chains: tuple[ChainResult, ...] = ()
    not_checked: tuple[Unchecked, ...] = ()
    manuscripts: tuple[Coverage, ...] = ()

    def settings_of(self, id: str) -> Settings:
        """Those under which the claim was checked."""
        return next((kept.settings for kept in self.kept if id in kept.claims), self.settings)

    @property
    def regressions(self) -> tuple[Change, ...]:
        changes = self.baseline.changes if self.baseline else ()
        return tuple(change for change in changes if change.regression)

    @property
    def passed(self) -> bool:
        """Whether the run finished with everything as expected."""
        faults = self.partial or self.import_failures or self.regressions
        return not faults and all(claim.as_expected for claim in self.claims)
