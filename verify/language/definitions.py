"""Moved; this alias goes once nothing imports it."""

# ruff: noqa: F403
from verify.language.analysis.definitions import *
from verify.language.operators.logic import stopping_time as stopping_time
from verify.language.operators.properties import has_property as has_property
from verify.language.operators.sequences import next_term as next_term
from verify.language.operators.sequences import recurrence_parts as recurrence_parts
