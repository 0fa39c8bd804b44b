"""Replacing parts of a tree without capturing a variable. Trusted."""

from collections.abc import Mapping

from verify.language.node import Node, fresh


def substitute(node: Node, values: Mapping[Node, Node]) -> Node:
    """Replace the free occurrences of each key, all at once. Keys need not be variables.

    A replaced dimension changes the shapes that mention it.
    """
    return _Replacement(values, in_shapes=True).apply(node)


def rewrite(node: Node, old: Node, new: Node) -> Node:
    """Replace `old` by `new` wherever it stands as a value, leaving all shapes as they are."""
    return _Replacement({old: new}, in_shapes=False).apply(node)


class _Replacement:
    def __init__(self, values: Mapping[Node, Node], in_shapes: bool) -> None:
        self.values, self.in_shapes = values, in_shapes
        self.done = dict(values)
        only_variables = all(key.op == "variable" for key in values)
        self.variables = frozenset(values) if only_variables else None

    def apply(self, node: Node) -> Node:
        if node not in self.done:
            self.done[node] = self._rebuild(node)
        return self.done[node]

    def _rebuild(self, node: Node) -> Node:
        if self.variables is not None and self.variables.isdisjoint(node.free):
            return node
        if not self.in_shapes and node.op in {"variable", "lp"}:
            return node
        if not self.in_shapes and node.op in {"fill", "basis"}:
            return node.with_args([self.apply(node.args[0]), node.args[1]])
        scope = self._inside(node) if node.bound else self
        return node.with_args(map(scope.apply, node.args))

    def _inside(self, binder: Node) -> "_Replacement":
        """The replacement under a binder: bound variables hide keys, and dodge what comes in."""
        bound, outer = set(binder.bound), set(binder.free)
        values = {key: value for key, value in self.values.items() if outer.issuperset(key.free)}
        resized = _Replacement(values, self.in_shapes)
        incoming = [*binder.free, *(v for value in values.values() for v in value.free)]
        renamed: dict[Node, Node] = {}
        for variable in binder.bound:
            others = [*incoming, *(bound - {variable}), *renamed.values()]
            renamed[variable] = fresh(resized.apply(variable), others)
        return _Replacement(values | renamed, self.in_shapes)
