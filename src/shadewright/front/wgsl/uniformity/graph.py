"""The graph of one function. A node is a value or a point in control flow, and is uniform if all that it depends on is.

One graph serves both scopes: a node's mask has a bit for each scope in which it varies, and one for each of the
function's inputs that it depends on.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.front.wgsl.tree import Declaration, Expression

# Scopes, which are also the bits of a mask. What varies in a subgroup varies in its workgroup or draw too.
WORKGROUP: Final = 1
SUBGROUP: Final = 2
EVERY_SCOPE: Final = 3

# Inputs are the first nodes. Parameter `i` is node `1 + 2 * i`, and what it points to is the next.
START: Final = 0
INPUT_SHIFT: Final = 2

# Kinds of node, for explanations.
PLAIN: Final = 0
BRANCH: Final = 1
SHORT_CIRCUIT: Final = 2
RETURN: Final = 3
BREAK: Final = 4
CONTINUE: Final = 5
ASSIGNMENT: Final = 6
INPUT: Final = 7
LOAD: Final = 8
BUILTIN_RESULT: Final = 9
CALL_RESULT: Final = 10
CALL_OUTPUT: Final = 11

_FIRST_ROOM: Final = 48


@final
class Graph:
    """A node's edges are a linked list, each `the next + 1 << 32 | its user`. `labels` has the nodes worth a note."""

    def __init__(self, parameters: int) -> None:
        inputs = 1 + 2 * parameters
        self.masks: list[int] = [1 << INPUT_SHIFT + node for node in range(inputs)]
        self.labels: list[Label] = []
        self._first = vec[i64]([-1] * inputs, capacity=_FIRST_ROOM)
        self._edges = vec[i64](capacity=_FIRST_ROOM)
        self._seeds = vec[i64]([node for node in range(inputs)], capacity=_FIRST_ROOM)  # noqa: C416
        self._causes = vec[i64]()

    def node(self, needed: int) -> int:
        node = len(self.masks)
        self.masks.append(0)
        self._first = append(self._first, -1)
        self.depend(node, needed)
        return node

    def labelled(self, needed: int, kind: int, span: int, name: str) -> int:
        node = self.node(needed)
        self.labels.append(Label(node, kind, span, name))
        return node

    def depend(self, user: i64, needed: i64) -> None:
        self._edges = append(self._edges, self._first[needed] + 1 << 32 | user)
        self._first[needed] = len(self._edges) - 1

    def vary(self, node: int, scopes: int) -> None:
        if scopes:
            self.masks[node] = scopes
            self._seeds = append(self._seeds, node)

    def solve(self) -> None:
        """Breadth first, so that the causes it records make short chains."""
        masks, pending = self.masks, self._seeds
        causes = self._causes = vec[i64]([-1] * (2 * len(masks)))
        done: i64 = 0
        while done < len(pending):
            node = pending[done]
            done += 1
            mask, edge = masks[node], self._first[node]
            while edge >= 0:
                user = self._edges[edge] & 0xFFFFFFFF
                gained = mask & ~masks[user]
                if gained:
                    masks[user] = gained | masks[user]
                    pending = append(pending, user)
                    if gained & WORKGROUP:
                        causes[2 * user] = node
                    if gained & SUBGROUP:
                        causes[2 * user + 1] = node
                edge = (self._edges[edge] >> 32) - 1

    def chain(self, node: int, scope: int) -> list[Label]:
        """From a node that varies in `scope` to the source of that."""
        labels = {label.node: label for label in self.labels}
        found: list[Label] = []
        while node >= 0:
            if node in labels:
                found.append(labels[node])
            node = self._causes[2 * node + scope - 1]
        return found


@final
@mypyc_attr(acyclic=True)
class Label:
    """The result or output of a call continues at node `inner` of `callee`."""

    def __init__(self, node: int, kind: int, span: int, name: str) -> None:
        self.node = node
        self.kind = kind
        self.span = span
        self.name = name
        self.callee: Graph | None = None
        self.inner = 0


@final
class Demand:
    """`node` must be uniform in `scope` for the sake of `call`; `inner` is the demand that a callee passed on.

    `argument` is the index of the argument concerned, or -1 for control flow.
    """

    def __init__(
        self, node: int, scope: int, is_error: bool, call: Expression, argument: int, inner: Demand | None
    ) -> None:
        self.node = node
        self.scope = scope
        self.is_error = is_error
        self.call = call
        self.argument = argument
        self.inner = inner


@final
class Summary:
    """What callers need of a function. `result`, and each parameter's `outputs`, are nodes of `graph`, or -1.

    `demands` has the gravest demand on each input in each scope, by `2 * input + scope - 1`.
    """

    def __init__(self, parameters: list[Declaration]) -> None:
        self.graph = Graph(len(parameters))
        self.result = -1
        self.outputs: list[int] = [-1] * len(parameters)
        self.demands: dict[int, Demand] = {}
