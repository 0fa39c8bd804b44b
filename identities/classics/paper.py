"""The name of this collection."""

from verify import describe_paper

describe_paper("Classic results of optimization and learning theory")
