"""Words, sentences, numbers, dates and units, read by language."""
