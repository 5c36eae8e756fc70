"""Whether a question is in English, the only language that the classifier has learnt."""

import regex

# Words that are as common in a neighbouring language ("a", "in", "is", "was", "of") tell nothing.
_ENGLISH = regex.compile(
    r"\b(?:the|and|or|what|who|whom|whose|when|where|which|why|how|does|did|were|been|can|could"
    r"|would|should|with|from|about|into|this|that|these|those|there|it|its|you|your|she|his|they"
    r"|their|our|if|not|than|any|some|many|much|each|now|today|latest|current|please|thanks?|hello"
    r"|write|rewrite|give|tell|make|find|solve|explain|describe|translate|convert|calculate"
    r"|both|other|same|^are|(?:is|was|of|in|to|for) an?|an? \w+ (?:of|for|to))\b",
    regex.IGNORECASE,
)
_WORD = regex.compile(r"\p{L}{2}")
# Other languages quote English titles, such as "The Lord of the Rings".
_TITLE = regex.compile(r"(?<=\w )\p{Lu}\w*(?:(?: (?:of|the|and|in|with|from))* \p{Lu}\w*)*")


def is_english(question: str) -> bool:
    """It takes a plainly English word, unless there are no words at all, as in a sum."""
    text = question if question.istitle() or question.isupper() else _TITLE.sub("_", question)
    return bool(_ENGLISH.search(text)) or not _WORD.search(text)
