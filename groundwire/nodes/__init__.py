"""One file a node. Each takes the state and the run, and returns its changes."""
