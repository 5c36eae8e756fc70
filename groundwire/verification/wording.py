"""An assertion in English, as the question that it answers and as the statement that it makes.

The grammar is rough. The models mind which words there are much more than their order.
"""

from dataclasses import replace

import regex

from groundwire.fields import in_words
from groundwire.language.labels import usual_description
from groundwire.language.units import Measure, measure_asked, unit_named
from groundwire.language.words import keys_listed, keys_of, names_in, tidy
from groundwire.verification.cutting import Assertion

_ASKING = r"(?:what|which|who|whom|whose|when|where|why|how)"
_BE = r"(?:is|are|was|were)"
_HELPING = rf"(?:{_BE}|do|does|did|has|have|had|can|could|will|would|shall|should|may|must)"
_OPEN = regex.compile(rf"\b{_ASKING}\b", regex.IGNORECASE)
_ORDER = regex.compile(
    r"(?:please )?(?:tell|describe|extract|explain|give|list|compare|find|fill|get|write|show)\b",
    regex.IGNORECASE,
)
_AND_ASKING = r"\band,? (?:(?:in|on|at|by|for) )?(?:who|what|when|where|which|why|how)\b"
# "It was a merger between Orvane and what firm?" is one question.
SECOND_QUESTION = regex.compile(
    rf"(?<=(?i:\b{_ASKING}\b|^{_HELPING}\b|^{_ORDER.pattern}|^name\b).*){_AND_ASKING}"
    rf"|{_AND_ASKING}(?: \w+)? {_HELPING}\b|\?\s[^?]+\?"
)
_REQUEST = regex.compile(
    r"(?i)\w+ (?:you|any(?:one|body)|someone) "
    r"(?:please|tell|know|explain|give|list|summar|say|find|show|describe|compare|write|help)"
    rf"|(?:\w+ (?:I|we) (?:ask|know)|is it known) {_ASKING}\b"
)
_FOR_A_NAME = regex.compile(
    r"(?i)\b(?:who|whom|whose|which|what(?! (?:is|are) (?:the )?(?-i:\p{Lu}))|named?|called)\b"
)
_DIGEST = (
    r"\b(?:summar(?:y|ies|i[sz]e)|overview|synopsis|tl;?dr|takeaways?|your (?:opinion|view))\b"
)
_ASKS_FOR_JUDGEMENT = regex.compile(rf"{_DIGEST}|\byou (?:think|recommend)\b", regex.IGNORECASE)
_HOLDS_JUDGEMENT = regex.compile(
    rf"{_DIGEST}|\b(?:opinion|sentiment|tone|assessment|recommendation|suggestion|advice|reasoning"
    r"|thought|rationale|explanation|justification|confidence)s?(?: score| level)?$",
    regex.IGNORECASE,
)
_RATING = regex.compile(
    r"(?i)\b(?:scor|scale|rat(?:e it|ing)|rank|grade|stars|likel|probab|estimat)"
)
_OPINION = regex.compile(
    r"(?:in my (?:opinion|view)|I (?:think|believe|feel|would|recommend))\b", regex.I
)
_SORTING = regex.compile(
    r"\b(?:type|kind|sort|categor|class|label|tag|topic|genre|intent|status|state|stage|level"
    r"|priorit|severit|urgen|risk|senior|language|design|verdict|decision|outcome)",
    regex.IGNORECASE,
)
# Such a field says nothing of what it holds: its parent or the question does.
_BLANK = regex.compile(r"answers?|values?|results?|items?|data|text|output|response|root|names?")
_VAGUE = ("number", "count", "amount", "quantity", "figure", "n")
_MEASURE = regex.compile(r"(?:^| )(?:units?|currency|scale|multiplier)(?: code)?$")
_NAME = regex.compile(r"(?<=\S )(?!I\b)(?:\p{Ll}?\p{Lu}[\w&-]*+ ?)+")
_EVENT = regex.compile(r"(?:\p{L}{3,}ed|born|built)(?: (?:year|date|on|at|in))?")
_LONGEST, _MOST_SEARCH_WORDS = 300, 6


def is_judgement(assertion: Assertion) -> bool:
    """Whether it is the writer's own view or digest, which no one sentence need state."""
    if label_of(assertion):
        return bool(_HOLDS_JUDGEMENT.search(label_of(assertion))) or (
            is_prose(assertion) and bool(_ASKS_FOR_JUDGEMENT.search(assertion.description))
        )
    asked = _ASKS_FOR_JUDGEMENT.search(assertion.question or "")
    return bool(asked or _OPINION.match(str(assertion.value)))


def is_own_view(assertion: Assertion) -> bool:
    """Whether the writer may have had to make it up: a judgement, a rating or a class."""
    rated = _RATING.search(f"{label_of(assertion) or assertion.question} {assertion.description}")
    return bool(rated) or is_judgement(assertion) or is_classification(assertion)


def is_prose(assertion: Assertion) -> bool:
    value = assertion.value
    if assertion.prose or not isinstance(value, str) or assertion.choices:
        return assertion.prose
    ends = regex.search(r"(?<!\b\p{Lu}\p{Ll}{0,3})[.!?][\"”)]?\s*$|\p{Ll}{3}\. \p{Lu}.*\.$", value)
    sentence = ends and len(value.split()) > 3 and not (value[0].islower() and assertion.question)
    return bool(sentence) or not (assertion.question or assertion.fields)


def is_measure(assertion: Assertion) -> bool:
    """Whether it is only the unit of another field."""
    return bool(assertion.fields and _MEASURE.search(assertion.fields[-1]))


def measure_wanted(assertion: Assertion) -> Measure:
    """The scale and the unit that its field, or else its question, asks for."""
    asked = assertion.question if answers_the_question(assertion) else ""
    return measure_asked(label_of(assertion), assertion.description or asked or "")


def is_an_outflow(assertion: Assertion) -> bool:
    """Whether it asks for a cost or a loss. "Net income (loss)" asks for a figure with its sign."""
    asked = regex.sub(r"\(.*?\)", "", label_of(assertion) or assertion.question or "")
    keys = keys_of(asked)
    return bool(keys & keys_listed("outflows")) and not keys & keys_listed("gains")


def is_classification(assertion: Assertion) -> bool:
    """Whether a choice may be the writer's own sorting of the source, which the source need not
    spell out as it would a fact."""
    about = f"{label_of(assertion) or assertion.question} {assertion.description}"
    return len(assertion.choices) == 1 or bool(_SORTING.search(about))


def truth_of(assertion: Assertion) -> bool | None:
    value = assertion.value
    if isinstance(value, str):
        return {"yes": True, "no": False}.get(value.strip(" .").lower())
    return value if isinstance(value, bool) else None


def label_of(assertion: Assertion) -> str:
    """What the field holds: "height" for /towers/0/height, "buyer name" for /buyer/name."""
    *outer, last = assertion.fields or ("",)
    outer = [name for name in outer if not _BLANK.fullmatch(name)]
    if _BLANK.fullmatch(last):
        return outer[-1] if outer else last * last.startswith("name")
    return last if assertion.subject or not outer else f"{outer[-1]} {last}"


def answers_the_question(assertion: Assertion) -> bool:
    """Whether the caller's question asks for this very value, and not for an object that has it."""
    question, label = assertion.question, label_of(assertion)
    if not question or assertion.subject:
        return False
    if label in ("", "name"):
        fits = not label or _FOR_A_NAME.search(question)
        return not assertion.fields or bool(fits and not _ORDER.match(question))
    single = len(_OPEN.findall(question)) == 1 and not regex.search(r"\band\b|,", question)
    is_vague = label in _VAGUE and len(assertion.fields) == 1 and "how m" in question.lower()
    return (
        single and not _ORDER.match(question) and (is_vague or keys_of(label) <= keys_of(question))
    )


def is_open_question(question: str | None) -> bool:
    """Whether a stretch of text could answer it, as none does an order or a yes-or-no question."""
    if not question or _ORDER.match(question):
        return False
    return bool(_OPEN.search(question)) and not is_yes_or_no(question)


def is_yes_or_no(question: str) -> bool:
    """As "Do those who smoke sleep less?" is, and "Can you tell me who smokes?" is not."""
    last = regex.split(r"[.:] (?=\p{Lu})|: ", question := question.strip())[-1]
    if _ORDER.match(question) or _REQUEST.match(last) or SECOND_QUESTION.search(question):
        return False
    if regex.match(rf"(?i){_HELPING}\b", last):
        return not regex.search(rf"(?i)\b{_ASKING}(?: \w+)?\W*$", last)
    # A statement or a title with a question mark, and not words typed into a search box.
    is_long = last != question or len(question.split()) > _MOST_SEARCH_WORDS
    is_claim = is_long or regex.search(rf"\b{_HELPING}\b", question)
    return bool(is_claim) and question.endswith("?") and not _OPEN.search(question)


def subject_of(assertion: Assertion) -> str:
    names = (name.strip() for name in _NAME.findall(assertion.question or ""))
    return tidy(assertion.subject or " ".join(names))[:_LONGEST]


def keys_asked(assertion: Assertion) -> frozenset[str]:
    return keys_of(f"{as_question(assertion)} {label_of(assertion)}")


def names_asked(assertion: Assertion) -> frozenset[str]:
    return keys_of(assertion.subject) or names_in(assertion.question or "")


def as_question(assertion: Assertion) -> str:
    if answers_the_question(assertion):
        return polished(assertion.question or "")
    if not assertion.description and not assertion.subject:
        assertion = replace(assertion, description=usual_description(label_of(assertion)))
    if (description := tidy(assertion.description)).endswith("?"):
        return polished(description)
    if _OPEN.match(description):  # "How long the lease runs, in months"
        return polished(regex.split(r"[.,;:(]", description)[0])
    topic, label, subject = _topic(assertion), label_of(assertion), subject_of(assertion) or "it"
    if _EVENT.fullmatch(label) and _is_time(assertion.value):
        return f"When was {subject} {label.split()[0]}?"
    if topic == "name":
        return "What is its name?"
    if (unit := unit_named(label.rpartition(" ")[2])) and unit.kind == "time" and " " in label:
        return f"How long is the {topic}?"
    return f"What {_be(topic)} the {topic}?"


def polished(question: str) -> str:
    """As the reader has learnt them, and not as they are typed into a search box."""
    question = tidy(question)[-_LONGEST:].rstrip("?？. ")
    return f"{question[:1].upper()}{question[1:]}?"


def as_statement(assertion: Assertion, value: str) -> str:
    question = as_question(assertion).removesuffix("?")
    if not answers_the_question(assertion) and not question.startswith("When"):
        topic = _topic(assertion)
        return f"The {topic} {'is' if _be(topic) == 'is' else 'include'} {value}."
    if front := regex.match(rf"(?i)(?:\w+ )?({_ASKING}\b.{{0,40}}?) ({_HELPING}) (.+)", question):
        asking, helping, rest = front.groups()
        link = {"when": "in ", "where": "in ", "why": "because of "}.get(asking.lower(), "")
        counted = regex.sub(r"(?i)^how (?:many|much)\b|.*", lambda m: "", asking, count=1)
        if regex.match(r"\w+ed\b|not\b", rest):
            return f"{value}{counted} {helping} {rest}."
        if helping in ("do", "does", "did") or link:
            return f"{_with_verb(helping, rest)} {link}{value}{counted}."
        return f"{rest} {helping} {value}{counted}."
    asking = rf"(?i)\bhow (?:many|much)\b|\b{_ASKING}\b"
    said, replaced = regex.subn(asking, lambda _: value, question, count=1)
    return f"{said}." if replaced else f"{question}: {value}."


def as_proposition(assertion: Assertion) -> str:
    """What is so if a yes-or-no value is yes."""
    label, subject = label_of(assertion), subject_of(assertion) or "It"
    described = tidy(assertion.description if label else assertion.question or "")[:_LONGEST]
    if asked := regex.match(rf"(?i)({_HELPING}) (.+?)\??$", described):
        return f"{_with_verb(asked[1].lower(), asked[2])}."
    if clause := regex.match(
        r"(?i)(?:whether|(?:true )?(?:if|when)) (?:or not )?([^.;]+)", described
    ):
        return f"{clause[1]}."
    if not label:
        return described
    has_verb = regex.match(rf"{_HELPING}\b|(?:\w+ )?\w+[^s\W]s\b(?! \w+ed$)", label)
    verb = "is" if regex.search(r"(?:ed|ble|ive|ful|ly|al|ous)$", label) else "has"
    return f"{subject} {label}." if has_verb else f"{subject} {verb} {label}."


def spelt(value: object) -> str:
    """A value as a text would have it. An enum's member is often written like a field's name."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = tidy(str(value))
    return in_words(text) if regex.fullmatch(r"\p{L}+(?:_\p{L}+)+", text) else text


def _with_verb(helping: str, rest: str) -> str:
    """From "is" and "the Skytree open", "the Skytree is open"."""
    if helping in ("do", "does", "did"):
        return rest
    subject = regex.match(r"(?:(?:the|an?|this) )?(?:(?:\p{Lu}\S* )+|\S+ )|", rest)
    split = subject.end() if subject else 0
    return f"{rest[:split]}{helping} {rest[split:]}"


def _topic(assertion: Assertion) -> str:
    label, subject = label_of(assertion) or "answer", subject_of(assertion)
    *named, last = label.split()
    # Code converts units. Asked for months, the reader finds no answer in "two years".
    if named and measure_asked(f"of {last}") != Measure():
        label = " ".join(named).removesuffix(" in")
    # A description's first clause says what it is. The rest is on how to write it.
    clause = regex.split(r"[.,;:(]", tidy(assertion.description))[0].strip()
    if 1 < len(clause.split()) <= 12 and not _OPEN.match(clause) and not clause.startswith("In "):
        label = regex.sub(r"^(?:the|an?) ", "", clause[0].lower() + clause[1:])
    known = keys_of(subject) <= keys_of(label) | keys_of(str(assertion.value))
    return label if known else f"{label} of {subject}"


def _be(topic: str) -> str:
    head = regex.split(r" (?:of|in) ", topic)[0]
    return "are" if regex.search(r"[^siu]s$", head) else "is"


def _is_time(value: object) -> bool:
    return bool(regex.search(r"\b[12]\d{3}\b", str(value)))
