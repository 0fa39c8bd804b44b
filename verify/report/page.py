"""index.html: one file that needs no network, put together from the drawings of its claims.

A browser takes seconds to build and lay out the formulas of a few hundred claims. So most cards
start closed, with their contents in a `noscript` element, which is mere text until cards.js opens
it. Their long parts are compressed as well, and in a very long report so is the whole of each.
"""

import zlib
from base64 import b64encode

from markupsafe import Markup

from verify.report import graph, panels, review
from verify.report.papers import Citations, papers, uses
from verify.report.sheets import Drawings
from verify.report.templating import environment
from verify.results import FALSIFIED, Run
from verify.results.experiments import Experiments

_MOST_OPEN, _MOST_IN_PLAIN_TEXT, _LONGEST_UNPACKED = 30, 400, 2000


def page(run: Run, drawings: Drawings, measured: Experiments | None) -> str:
    arranged = papers(run)
    first = [c for c in run.claims if len(run.claims) <= _MOST_OPEN or not c.as_expected]
    templates = environment()
    templates.filters["packed"] = _packed
    templates.tests["falsified"] = lambda claim: claim.verdict in FALSIFIED
    templates.globals.update(
        run=run,
        papers={paper.name: paper for paper in arranged},
        results={claim.id: claim for claim in run.claims},
        chains={chain.id: chain for chain in run.chains},
        drawings=drawings,
        opened={claim.id for claim in first[:_MOST_OPEN]},
        is_very_long=len(run.claims) > _MOST_IN_PLAIN_TEXT,
        citations=Citations(run.claims),
        uses=uses,
        review=review,
        panels=panels,
        measured=measured,
        graphs=graph,
    )
    return templates.get_template("index.html").render()


def _packed(markup: Markup, is_exempt: bool) -> Markup:
    """In the one form of DEFLATE that inflate.js reads."""
    if is_exempt or len(markup) <= _LONGEST_UNPACKED:
        return markup
    packer = zlib.compressobj(wbits=-15, strategy=zlib.Z_FIXED)
    data = b64encode(packer.compress(markup.encode()) + packer.flush()).decode()
    return Markup(f'<p class="quiet" data-packed="{data}">This part needs scripts.</p>')
