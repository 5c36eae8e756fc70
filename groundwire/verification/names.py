"""Whether a value is the name of somebody or something, and whether the sources have that name."""

from collections.abc import Sequence
from itertools import chain

import regex

from groundwire.language.identify import may_be_english
from groundwire.language.words import keys_of, pieces_of
from groundwire.runtime.threads import stoppably
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line
from groundwire.verification.index import Index

_LEGAL_FORM = (
    r"(?:Inc(?:orporated)?|Corp(?:oration)?|Co(?:mpany)?|Ltd|Limited|LL[CP]|PLC|GmbH|mbH|AG|KG|SE"
    r"|S\.?A\.?S?|S\.?[Aà]\.?R\.?L|S\.?p\.?A|S\.?r\.?l|S\.?L|[BN]\.?V|AB|A/?S|Oy|Pty|Pte)"
)
_HONORIFIC = r"(?:Mrs?|Ms|Mx|Dr|Prof|Sir|Herr|Frau|Mme)"
# These mark a name, though a source may well leave them out.
_MARK = regex.compile(rf"^(?:{_HONORIFIC}\.? )+|(?:,? (?:& )?{_LEGAL_FORM}\.?)+$", regex.IGNORECASE)
_PARTICLE = r"(?:of|and|the|for|&|v[ao]n|de[nrl]?|d[aiu]|l[ae]|y|und|bin|al)"
_CAPITALISED = r"(?:\p{Ll}{1,2}['’-]?)?\p{Lu}[\p{L}\p{M}'’.&-]*+"
_SHAPE = regex.compile(rf"{_CAPITALISED}(?:,? (?:{_PARTICLE} ){{0,2}}{_CAPITALISED}){{0,7}}")
_RUN = regex.compile(rf"{_CAPITALISED}(?: {_CAPITALISED})*")

_NAMING = regex.compile(
    r"\b(?:who|whom|by|(?:sur|first|last)?name|person|people|compan(?:y|ies)|firm|business|bank"
    r"|organi[sz]ation|(?:counter)?part(?:y|ies)|client|contact|landlord|tenant|patient|applicant"
    r"|recipient|brand|bic|swift|ceo|signator(?:y|ies)|beneficiar(?:y|ies)"
    r"|(?:suppli|custom|buy|sell|own|employ|manufactur|insur|send|issu|publish|found|manag|provid"
    r"|lend|borrow|hold|sign|pay|carri)e[re]|(?:vend|auth|direct|contract|less|licens)or)s?$",
    regex.IGNORECASE,
)
# What such a field holds is often put in the writer's own words, or in a standard form.
_DESCRIBING = regex.compile(
    r"\b(?:title|head|subject|theme|role|position|job|occupation|profession|degree|skill|industr"
    r"|sector|department|method|mode|frequenc|period|term|condition|reason|cause|purpose|action"
    r"|result|descri|note|comment|keyword|feature|benefit|issue|problem|diagnos|relation|format"
    r"|countr|nation|state|province|region|cit[yi]|location|place|jurisdiction|law|currenc|unit"
    r"|zone|day|month|colou?r|gender|translat|suggest|propos|generat|invent"
    r"|document|filing|report|form\b|file)",
    regex.IGNORECASE,
)
# An institution has a name in each language, as a person or a firm has not.
_TRANSLATED = regex.compile(
    r"\b(?:of|for|the|ministry|office|agency|authority|council|court|university|institute|bank"
    r"|federal|national|european|international|united|union|association|society|city|railways?)\b",
    regex.IGNORECASE,
)
_PLACEHOLDER = regex.compile(r"(?i)unknown|none|n\.?a\.?|anonymous|other|various|yes|no|not .*")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]{2}")
_MOST_PLACES = 20
_NEIGHBOURS = 2


def is_name(assertion: Assertion, text: str, passage: str) -> bool:
    """Whether it would have to be a copy from a source that is written as the passage is."""
    label, question = wording.label_of(assertion), assertion.question or ""
    if text.islower():  # Only its field tells such a name from a description.
        is_plain = len(keys_of(text)) == len(text.split()) and not label.endswith("by")
        text = text.title() if is_plain and _NAMING.search(label) else text
    bare = _MARK.sub("", text)
    # A firm may have digits in its name, but only its legal form tells it from "Net 30".
    shape = regex.sub(r"\b\d+", "N", bare) if bare != text else bare
    if not _SHAPE.fullmatch(shape) or _PLACEHOLDER.fullmatch(bare):
        return False
    if _OTHER_SCRIPT.search(f"{text} {passage}") or wording.is_judgement(assertion):
        return False
    if bare != text:
        return True
    path = " ".join(assertion.fields[-2:]) if label.endswith("name") else label
    about = f"{path or question} {assertion.description}"
    if label:
        named = bool(_NAMING.search(label)) and not label.endswith("name")
    else:
        named = any(map(_NAMING.search, question.split()[:3]))
    if not named and (_DESCRIBING.search(about) or wording.is_classification(assertion)):
        return False
    named = named or label.endswith("name")
    if not (may_be_english(passage) and may_be_english(question)):
        return named and not _TRANSLATED.search(text)
    # One word with a capital is as likely to be "Monthly".
    return named or " " in text


def is_named(name: str, cited: Sequence[Line], index: Index) -> bool:
    """Whether some lines that stand together have each of its words, if only shortened."""
    bare, evidence = _MARK.sub("", name), index.evidence
    words = [word for word in regex.findall(r"[\p{L}\p{M}]+", bare) if word[1:] and keys_of(word)]
    rarest = sorted(map(evidence.holding, keys_of(" ".join(words))), key=len)
    holding = chain(*(lines[:_MOST_PLACES] for lines in rarest))
    respelt = (line for form in _with_other_umlauts(words) for line in index.spelling(form))
    for line in stoppably(chain(cited, holding, respelt)):
        around = evidence.lines[max(line.index - _NEIGHBOURS, 0) : line.index + _NEIGHBOURS + 1]
        text = "; ".join([line.title, *(e.text for e in around if e.source == line.source)])
        if _has_words(text, words):
            return True
    if index.spelling(bare):
        return True
    if bare.replace(".", "").isupper() and " " not in bare:
        return bool(index.spelt_out(bare.replace(".", "")))
    initials = r"\.?".join(word[0] for word in words if word[0].isupper())
    acronym = regex.compile(rf"\b{initials}\b")
    return len(words) > 1 and any(acronym.search(e.text) for e in index.spelling(initials))


def are_one_name(short: str, full: str) -> bool:
    """Whether the first is the second, or is short for it. "York" is not for "New York"."""
    few, many = (regex.findall(r"[\p{L}\p{M}]+", _MARK.sub("", each)) for each in (short, full))
    few, many = (
        [word for word in words if keys_of(word) or word.isupper()] for words in (few, many)
    )
    if sorted(map(_plain, few)) == sorted(map(_plain, many)) or keys_of(short) == keys_of(full):
        return bool(few)
    if "".join(few).isupper() and "".join(few) == "".join(word[0] for word in many):
        return len(many) > 1
    if len(few) == 2 < len(many):  # Without a middle name.
        many = [many[0], many[-1]]
    pairs = list(zip(few, many, strict=False))
    same = [_plain(one) == _plain(other) for one, other in pairs]
    shortened = (
        len(a) < len(b) and _is_short(a, b)
        for (a, b), whole in zip(pairs, same, strict=True)
        if not whole
    )
    return len(few) == len(many) and any(same) and all(shortened)


def _has_words(text: str, words: Sequence[str]) -> bool:
    keys, pieces = keys_of(text), {_plain(piece) for piece in pieces_of(text)}
    whole = [word for word in words if keys_of(word) <= keys or _plain(word) in pieces]
    if len(whole) == len(words):
        return not _are_of_other_names(text, words)
    capitalised = regex.findall(r"\b\p{Lu}\p{L}*\.?", text)
    if not may_be_english(text):  # There a name may be declined.
        whole += [w for w in words if any(_is_declined(each, w) for each in capitalised)]
    # Only a word beside the rest of the name can be short for one of its words.
    runs = (run for run in _RUN.findall(text) if keys_of(run) & keys_of(" ".join(whole)))
    beside = regex.findall(r"[\p{L}'’]+\.?", " ".join(runs)) if whole else capitalised
    initials = "".join(word[0] for word in words)
    for short in beside:  # As UK is in "UK Treasury".
        if short[1:] and (at := initials.find(short)) >= 0:
            whole += words[at : at + len(short)]
    if not whole:  # As Calif. is for California.
        beside = [e for e in beside if e[2:].endswith(".") and words[0].startswith(e[:-1])]
    spare = [each for each in beside if not keys_of(each) & keys_of(" ".join(whole))]
    return all(word in whole or any(_is_short(each, word) for each in spare) for word in words)


def _are_of_other_names(text: str, words: Sequence[str]) -> bool:
    """As those of John Smith are in a text on John Miller and Anna Smith."""
    wanted = keys_of(" ".join(words))
    parts = regex.split(r"(?<=\p{Ll}{3})\. ", text)
    runs = [keys for part in parts for run in _RUN.findall(part) if (keys := keys_of(run)) & wanted]
    if not wanted <= frozenset().union(*runs):
        return False
    return all(keys - wanted and wanted - keys for keys in runs) and bool(runs)


def _plain(word: str) -> str:
    """The same for Müller and Mueller."""
    return regex.sub(r"(?<=[aou])e", "", "".join(pieces_of(word)))


def _with_other_umlauts(words: Sequence[str]) -> list[str]:
    forms = {word: (_plain(word), regex.sub(r"(?i)[äöü]", r"\g<0>e", word)) for word in words}
    return [form for word in words for form in forms[word] if pieces_of(form) != pieces_of(word)]


def _is_declined(form: str, word: str) -> bool:
    return _plain(form).startswith(_plain(word)[: max(len(word) - 2, 3)])


def _is_short(short: str, word: str) -> bool:
    """As J. is for John, Mfg for Manufacturing, and Chris for Christine. Or the other way round."""
    few, many = sorted((_plain(short), _plain(word)), key=len)
    letters = iter(many)
    fits = few[:1] == many[:1] and all(letter in letters for letter in few)
    return fits and (len(few) <= 4 or len(few) <= len(many) - 3)
