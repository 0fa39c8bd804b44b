"""Makes the report's font from Latin Modern Math: python tools/subset_font.py latinmodern-math.otf

It needs fonttools and brotli. The font's licence asks that a changed copy have a name of its own.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

NAME = "Lemma Math"
TARGET = Path(__file__).parents[1] / "verify/report/templates/lemma-math.woff2"
SPANS = (
    "20-7E,A0-FF,131,237,2C6,2DC,302-305,307,391-3F5",  # Latin, accents and Greek
    "2013-2026,2032-2037,2102-2134,2190-2194,21A6,21D0-21D4",  # punctuation, letterlike, arrows
    "2200-222B,223C,2243-2248,2254,2260-226B,227A-227D,2282-2287,2295-2299,22A4-22A5,22C5-22C6",
    "2308-230B,27E8-27E9,27F8-27FA,2AAF-2AB0",  # brackets, long arrows and orders
    "1D400-1D467,1D49C-1D4B5,1D538-1D550",  # bold, italic, script and blackboard letters
    "1D6E2-1D71B,1D7CE-1D7CF",  # italic Greek, and bold 0 and 1
)

font = TTFont(sys.argv[1], recalcTimestamp=False)
cutter = subset.Subsetter(subset.Options(layout_features=["ssty"], hinting=False))
cutter.populate(unicodes=subset.parse_unicodes(",".join(SPANS)))
cutter.subset(font)
# Browsers look for the primes' script forms under the default script, and not under "math".
(script,) = font["GSUB"].table.ScriptList.ScriptRecord
script.ScriptTag = "DFLT"
compact = NAME.replace(" ", "")
for record in font["name"].names:
    if record.nameID in (1, 3, 4, 6):
        record.string = compact if record.nameID == 6 else NAME
outlines = font["CFF "].cff
outlines.fontNames = [compact]
outlines[0].FullName = outlines[0].FamilyName = NAME
font.flavor = "woff2"
font.save(TARGET)
