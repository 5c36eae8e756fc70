"""The LangGraph graph.

Input: `question` or `messages`. Context: the settings, `output_schema` and `resources`.
Output: `result` as JSON data, `messages`, and in-process `output`, the live object.
"""

from groundwire.graph.wiring import build_graph

graph = build_graph()

__all__ = ["build_graph", "graph"]
