"""The records behind results.json. Reports, the baseline gate and replay read these alone."""

from verify.results.records import (
    FALSIFIED,
    FORMAT,
    VERDICTS,
    ChainResult,
    Change,
    ClaimResult,
    Comparison,
    ImportFailure,
    LibraryFact,
    Residual,
    Run,
    Settings,
    SourceFile,
    Trials,
    Unchecked,
    Verdict,
)

__all__ = [
    "FALSIFIED",
    "FORMAT",
    "VERDICTS",
    "ChainResult",
    "Change",
    "ClaimResult",
    "Comparison",
    "ImportFailure",
    "LibraryFact",
    "Residual",
    "Run",
    "Settings",
    "SourceFile",
    "Trials",
    "Unchecked",
    "Verdict",
]
