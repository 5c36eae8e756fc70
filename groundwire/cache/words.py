"""A question as a sequence of words, with its spelling and manners evened out."""

import tomllib
import unicodedata
from importlib.resources import files

import regex

LEXICON = tomllib.loads((files(__package__) / "lexicon.toml").read_text("utf-8"))

_chinese = LEXICON["chinese"]
_MOVABLE = set(_chinese["movable"].split())
_CHINESE = {
    variant: [part for word in meaning for part in ([word] if word in _MOVABLE else word)]
    for variant, meaning in {
        **{filler: [] for filler in _chinese["fillers"].split()},
        **{word: [word] for word in [*_chinese["whole"].split(), *_MOVABLE]},
        **{
            variant: meaning.split("_")
            for meaning, variants in _chinese["same"].items()
            for variant in variants.split()
        },
    }.items()
}
_CONTRACTIONS = [
    (regex.compile(pattern, regex.IGNORECASE), meaning)
    for pattern, meaning in [
        (r"\bcan'?t\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b|(?<=\b(?:do|does|did|is|are|was|should|would))nt\b", " not"),
        (r"(?<=\b(?:what|who|where|when|how|why|it|there|that))'s\b|(?<=\bwhat)s\b", " is"),
        (r"'re\b", " are"),
        (r"'m\b", " am"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
    ]
]
_WORD = regex.compile(
    r"""
      \L<chinese>
    | \p{Han}
    | (?<![\p{Latin}\d]) -? \.? \d+ (?: [.,:] \d+ )* | \d+ (?: [.,:] \d+ )*
    | (?<=\w) 's\b
    # Code: -D, %d, .NET, and marks that stand alone within the question, as ?? does.
    | (?<![\p{Latin}\d]) (?: --? | [%\\] ) [A-Za-z]+
    | (?<=^|[\s`]) \. [A-Za-z]+
    | (?<=[\s`"']) (?: [?!.,;:]{2,} | [?!;:] ) (?=[`"']? \s+ \w | [`"'])
    | (?: [\p{L}\p{M}--\p{Han}] )+ (?: [+\#]+ (?!\w) )?
    # Marks that only punctuate words are passed over. Beside numbers they are arithmetic.
    | (?: (?<=\p{L}) - (?=\w) | (?<=\w) - (?=\p{L}{2}) ) (*SKIP)(*FAIL)
    | (?: \( (?=\p{L}{2}) | (?<=\p{L}{2}) \) ) (*SKIP)(*FAIL)
    | (?<=\d) ['"!] | ! (?==)
    | [^\s?!.,;:'"`“”‘。、《》「」¿¡\p{Cf}\p{Cs}]
    """,
    regex.VERBOSE | regex.VERSION1,
    chinese=list(_CHINESE),
)
_THOUSANDS = regex.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_english = LEXICON["english"]
_COMMON = set(_english["two_letters"].split())
_CASED = regex.compile(r"[-%\\].*|[A-Z][a-z]")
_RELATIVE_DAY = regex.compile(
    r"\b(?:\L<days>|(?:this|last|next)\s+\L<periods>)\b|\L<chinese>",
    regex.ASCII,
    days=_english["relative_days"].split(),
    periods=_english["periods"].split(),
    chinese=_chinese["relative_days"].split(),
)


def words(question: str) -> list[str]:
    """In their own case. Chinese comes by the character, but for its question words."""
    # NFKC, which evens out full-width forms, would turn 10² into 102.
    text = regex.sub(r"[²³¹⁰⁴-⁹]+", r"^\g<0>", question.replace("’", "'"))
    text = unicodedata.normalize("NFKC", text)
    for pattern, meaning in _CONTRACTIONS:
        text = pattern.sub(meaning, text)
    found: list[str] = []
    for word in _WORD.findall(text):
        if _THOUSANDS.fullmatch(word):
            word = word.replace(",", "")
        found += _CHINESE.get(word, LEXICON["cased"].get(word, word).split())
    if sum(word in _MOVABLE for word in found) == 1:
        found.sort(key=lambda word: word not in _MOVABLE)
    return found


def wording(question: str) -> list[str]:
    """Equal for two questions only if no model is needed to see that they are the same."""
    return list(map(fold, words(question))) or [question]


def fold(word: str) -> str:
    """In lower case, unless its case is its meaning: -D is not -d, and Co is not CO."""
    folded = word.casefold()
    return word if _CASED.fullmatch(word) and folded not in _COMMON else folded


def relative_days(question: str) -> list[str]:
    return _RELATIVE_DAY.findall(unicodedata.normalize("NFKC", question).casefold())
