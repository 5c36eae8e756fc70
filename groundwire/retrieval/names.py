"""Names lead from one page to the next: a film's page names its director, who has a page too."""

import regex

from groundwire.language.terms import terms
from groundwire.schemas.evidence import Snippet

# Words that owe their capital to opening a sentence.
_ORDINARY = (
    r"(?:Who|Whose|What|When|Where|Which|Why|How|Is|Are|Was|Were|Do|Does|Did|Has|Have|Had|Can|Could"
    r"|Will|Would|Should|Compare|Both|Between|Among|In|On|At|By|For|From|To|Of|With|As|After|Before"
    r"|During|Since|Until|Under|While|Although|Though|Because|If|And|But|Or|So|Then|Later|However"
    r"|Also|Today|Now|There|Here|This|That|These|Those|It|Its|He|His|She|Her|They|Their|We|Our|You"
    r"|I|A|An|Following|According|Despite|Like|Unlike|Born|The(?! \p{Lu}))(?=[\s,;:!?]|$)"
)
_START = r"(?<=^|\n|[.!?][\"”)]?\s+)"
# A full stop belongs to a name only inside a word, or after an initial or an abbreviation.
_SHORT = r"(?:(?:\p{Lu}\.)*\p{Lu}|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Lt|Rev|No|Bros)\.(?!\w)"
_REST = r"(?:[\w'’&/-]|\.(?=\w))*+"
_NAME = (
    rf"\b(?!{_START}{_ORDINARY})(?:{_SHORT}|\p{{Lu}}{_REST})"
    rf"(?:(?: (?:of|the|de|von|van|&))* (?!{_START}{_ORDINARY})(?:{_SHORT}|[\p{{Lu}}\d]{_REST}))*+"
)
_LONGEST_NAME = regex.compile(rf"{_NAME}(?: and {_NAME})*+")
_ORDINARY_WORD = regex.compile(_ORDINARY)
_SENTENCE_START = regex.compile(_START)
_QUOTED = r"[\"“][\p{Lu}\d][^\"“”]{0,100}[\"”]"
_SIDE = rf"(?:the )?(?:{_QUOTED}|{_NAME})"
_WHOLE_SIDE = rf"(?:the )?(?:{_QUOTED}|{_NAME}(?: and (?:the )?{_NAME})*+)"
_EITHER = regex.compile(rf"({_WHOLE_SIDE})(?:,? (?:or|versus|vs\.?) ({_WHOLE_SIDE})|(*SKIP)(*F))")
_BOTH = regex.compile(rf"({_SIDE})(?:,? and ({_SIDE})|(*SKIP)(*F))")
# Without such a sign, "and" is as likely to be inside a name: Pride and Prejudice.
_ABOUT_TWO = regex.compile(
    r"\b(?:both|each|same|common|shared?|between|two|compare|differ\w*|respectively"
    r"|are|were|do|have|(?:which|out) of)\b",
    regex.IGNORECASE,
)
_AFTER_SUBJECT = regex.compile(r" \(|, | [>|–—-] ")
_WORD = regex.compile(r"(?V1)\p{Han}|[\w--\p{Han}]+")


def each_alone(question: str) -> list[str]:
    """A question about "A and B" or "A or B", asked of each."""
    pair = _EITHER.search(question) or (_ABOUT_TWO.search(question) and _BOTH.search(question))
    if not pair:
        return []
    return [question[: pair.start()] + name + question[pair.end() :] for name in pair.groups()]


def other_names(snippet: Snippet) -> list[str]:
    """The names in a snippet, but for its page's own."""
    own = set(terms(snippet["title"]))
    return [name for name in names_in(snippet["text"]) if not own.issuperset(terms(name))]


def names_in(text: str) -> list[str]:
    """They are told by their capitals."""
    names = (
        found[0].rstrip(".")
        for found in _LONGEST_NAME.finditer(text)
        if " " in found[0]
        or not (_SENTENCE_START.match(text, found.start()) or _ORDINARY_WORD.fullmatch(found[0]))
    )
    return list(dict.fromkeys(names))


def mentions(text: str, snippet: Snippet) -> bool:
    """Whether a text names the subject of the snippet's page."""
    subject = _subject(snippet)
    return bool(subject.strip()) and subject in _words(text)


def points_to(snippet: Snippet, other: Snippet) -> bool:
    return _subject(snippet) != _subject(other) and mentions(snippet["text"], other)


def _subject(snippet: Snippet) -> str:
    """A title without its qualifier, section or site: "Vertigo (film) - Wikipedia" is Vertigo."""
    return _words(_AFTER_SUBJECT.split(snippet["title"])[0])


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text))} "
