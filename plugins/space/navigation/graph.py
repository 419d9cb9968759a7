"""The mesh as a networkx graph."""

from __future__ import annotations

import math
from typing import Any

import networkx as nx
import numpy as np

from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import Mesh, lifted, open_cells
from outwit.plugins.space.navigation.baking.seams import NO_TWIN


def graph_of(mesh: Mesh, links: Links) -> nx.DiGraph[int]:
    """A node for each cell, and an edge for each way through a portal or a link."""
    flat = mesh.points[mesh.corners].reshape(-1, 3, 2)
    points = np.concatenate((flat, flat.mean(axis=1, keepdims=True)), axis=1)
    points = lifted(mesh, np.arange(len(flat)), points)
    corners = [tuple(map(tuple, triangle)) for triangle in points[:, :3].tolist()]
    middles = [tuple(middle) for middle in points[:, 3].tolist()]
    graph: nx.DiGraph[int] = nx.DiGraph()
    for cell in open_cells(mesh).tolist():
        graph.add_node(cell, position=middles[cell], corners=corners[cell])

    def connect(cell: int, other: int, weight: float, **data: Any) -> None:
        if weight < graph.get_edge_data(cell, other, {"weight": math.inf})["weight"]:
            graph.add_edge(cell, other, weight=weight, **data)

    for edge in np.flatnonzero(mesh.twins != NO_TWIN).tolist():
        (cell, side), other = divmod(edge, 3), int(mesh.twins[edge]) // 3
        portal = (corners[cell][side], corners[cell][(side + 1) % 3])
        if cell != other:
            connect(
                cell, other, math.dist(middles[cell], middles[other]), kind="portal", ends=portal
            )
    cells = links.cells.tolist()
    for end in np.flatnonzero(links.lengths < np.inf).tolist():
        cell, other = cells[end], cells[end ^ 1]
        ends = tuple(tuple(links.points[each].tolist()) for each in (end, end ^ 1))
        to_link = math.dist(middles[cell], links.landings[end])
        from_link = math.dist(links.landings[end ^ 1], middles[other])
        connect(
            cell, other, to_link + float(links.lengths[end]) + from_link, kind="link", ends=ends
        )
    return graph
