"""`verify export`: one claim's evidence as a file of its own, or every verdict as a table."""

import difflib
from argparse import Namespace

from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.checker import check
from verify.kernel.storage import proof_from_json
from verify.report.argument import argument
from verify.report.exports import export
from verify.report.markdown import verdict_table
from verify.results import Run
from verify.results.files import InputError
from verify.run.baseline import read_results
from verify.run.summary import printable
from verify.run.workers import allow_deep_trees

_MOST_PASSAGES = 10_000


def main(options: Namespace) -> int:
    allow_deep_trees()
    run = read_results(options.results)
    text = verdict_table(run) if options.id is None else _evidence(run, options.id)
    print(printable(text), end="")
    return 0


def _evidence(run: Run, id: str) -> str:
    results = {claim.id: claim for claim in run.claims}
    if id not in results:
        close = difflib.get_close_matches(id, results)
        advice = f" Did you mean {' or '.join(close)}?" if close else ""
        raise InputError(printable(f"no claim has the id {id}.{advice}"))
    result = results[id]
    try:
        if result.certificate is not None:
            # The file may be a stranger's, and a derivation reads as a proof.
            check(result.stated(), proof_from_json(result.certificate))
    except InvalidCertificateError as error:
        raise InputError(printable(f"the certificate of {id} is not valid: {error}.")) from error
    exported = export(result, argument(result, results, _MOST_PASSAGES))
    if exported is None:
        raise InputError(
            f"{id} is {result.verdict}. It has no proof, and no witness that a script can evaluate."
        )
    return exported.text
