"""The one wrapper round Arb: exact or rigorously enclosed real arithmetic. Trusted."""
