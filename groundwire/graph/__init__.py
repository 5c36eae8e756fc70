"""The LangGraph graph.

To follow a question, read `asking` (the way in), `wiring` (the nodes in their order) and `routers`
(the forks between them). `steps` wraps each node, and `context` gives it its `Run`: the settings,
and the judge, finder, planner, writer and verifier that were chosen for this question.

Input: `question` or `messages`. Context: the settings, `output_schema` and `resources`.
Output: `result` as JSON data, `messages`, and in-process `output`, the live object.
"""

from groundwire.graph.wiring import build_graph

graph = build_graph()

__all__ = ["build_graph", "graph"]
