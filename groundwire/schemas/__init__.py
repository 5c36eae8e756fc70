"""The data that the graph passes around: settings, state, evidence and results."""
