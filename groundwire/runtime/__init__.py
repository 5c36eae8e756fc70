"""What every part of a question shares: the clock, events, the deadline and the event loop."""
