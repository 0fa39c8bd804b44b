"""Moved; this alias goes once nothing imports it."""

# ruff: noqa: F403
from verify.language.operators.leaves import FALSE as FALSE
from verify.language.operators.leaves import ONE as ONE
from verify.language.operators.leaves import PI as PI
from verify.language.operators.leaves import TRUE as TRUE
from verify.language.operators.leaves import ZERO as ZERO
from verify.language.syntax.node import *
