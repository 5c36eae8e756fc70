"""One file a node. Each takes the state and the run, and returns its changes.

A *turn* is one question, and a *hop* one round of search within it. The *brief* says what must be
found: the question, and a *need* for each field. Searches bring *snippets*, and those that the
writer is shown are the *sources*. The *job* is the reply that is wanted from the writer, and a
*draft* is one try at it. `outcome` tells the routers what became of the last draft. Sources are
*read in vain* if they gave no answer, so that only new ones are worth another try.
"""
