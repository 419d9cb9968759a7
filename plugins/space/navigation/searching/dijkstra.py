"""Dijkstra's search on a directed graph of arrays."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import kernel
from outwit.plugins.space.navigation.searching.heap import heap_pop, heap_push

NO_NODE = -1


class Edges(NamedTuple):
    """The edges out of node i are the rows `firsts[i]` to `firsts[i + 1]`.

    Attributes:
        heads: The node that each leads to.
        lengths: Infinity where an edge is closed.
    """

    firsts: Ints
    heads: Ints
    lengths: Floats


class Tree(NamedTuple):
    """The cheapest way to each node: its cost and length, or infinity, and the node before."""

    costs: Floats
    lengths: Floats
    parents: Ints

    @classmethod
    def of(
        cls, edges: Edges, costs: Floats, roots: list[tuple[int, float, float]], limit: float
    ) -> Tree:
        """Search as far as a cost of `limit`, from roots that each have a length and a cost."""
        count, room = len(edges.firsts) - 1, len(edges.heads) + len(roots)
        unreached = np.full(count, math.inf)
        tree = cls(unreached, unreached.copy(), np.full(count, NO_NODE, np.int32))
        for node, length, cost in roots:
            if cost < tree.costs[node]:
                tree.costs[node], tree.lengths[node] = cost, length
        queue = np.empty(room), np.empty(room, np.int32)
        _grow(edges, costs, limit, tree, queue)
        return tree

    def nodes_to(self, node: int) -> list[int]:
        """The nodes from a root to this one."""
        nodes = []
        while node != NO_NODE:
            nodes.append(node)
            node = self.parents.item(node)
        return nodes[::-1]


@kernel
def _grow(
    edges: Edges, costs: Floats, limit: float, tree: Tree, queue: tuple[Floats, Ints]
) -> None:
    (keys, items), count = queue, 0
    for root in range(len(tree.costs)):
        if tree.costs[root] < math.inf:
            heap_push(keys, items, count, tree.costs[root], root)
            count += 1
    while count:
        so_far = keys[0]
        node, count = heap_pop(keys, items, count), count - 1
        if so_far > tree.costs[node]:
            continue
        for edge in range(edges.firsts[node], edges.firsts[node + 1]):
            head, cost = edges.heads[edge], so_far + costs[edge]
            if cost < tree.costs[head] and cost <= limit:
                tree.costs[head], tree.parents[head] = cost, node
                tree.lengths[head] = tree.lengths[node] + edges.lengths[edge]
                heap_push(keys, items, count, cost, head)
                count += 1
