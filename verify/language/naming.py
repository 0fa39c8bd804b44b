"""Moved; this alias goes once nothing imports it."""

# ruff: noqa: F403
from verify.language.typesetting.naming import *
