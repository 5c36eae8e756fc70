"""How faithfully and how fast PDFs are read, against pypdf: `python -m benchmarks.documents DIR`.

Quotes of eight words are drawn from the sections. Spaces, punctuation and case are ignored in
looking for them, since no two libraries agree on those.
"""

import argparse
import logging
import random
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator

from pypdf import PdfReader

from groundwire.documents.model import Document
from groundwire.documents.reading import find_documents, read_document
from groundwire.errors import InputError
from groundwire.language.sentences import sentences_of

QUOTE_WORDS = 8
QUOTES_A_FILE = 100


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def quotes(document: Document) -> Iterator[tuple[int, str]]:
    draw = random.Random(0)
    for block in document.blocks:
        for words in map(str.split, sentences_of(block.span.of(document.text))):
            if len(words) >= QUOTE_WORDS and block.page:
                start = draw.randrange(len(words) - QUOTE_WORDS + 1)
                yield block.page, letters("".join(words[start : start + QUOTE_WORDS]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", nargs="+")
    logging.disable()
    counts: Counter[str] = Counter()
    ours = theirs = 0.0
    for path in find_documents(parser.parse_args().places).paths:
        start = time.process_time()
        pages = [page.extract_text() for page in PdfReader(path).pages]
        if not any(map(str.strip, pages)):
            continue  # A scan, in which pypdf can find nothing.
        middle = time.process_time()
        try:
            document = read_document(path)
        except InputError as error:
            print(error)
            continue
        theirs, ours = theirs + middle - start, ours + time.process_time() - middle
        plain, drawn = list(map(letters, pages)), list(quotes(document))
        own = Counter(files=1, pages=len(pages))
        for page, quote in random.Random(0).sample(drawn, min(len(drawn), QUOTES_A_FILE)):
            elsewhere = any(quote in text for text in plain)
            own[
                "same page"
                if quote in plain[page - 1]
                else "other page"
                if elsewhere
                else "nowhere"
            ] += 1
        read = letters(document.text)
        words = {word for text in pages for word in map(letters, text.split()) if word}
        own.update({"words": len(words), "words missing": sum(word not in read for word in words)})
        print(path.name, dict(own), flush=True)
        counts += own
    print(dict(counts))
    print(f"CPU a page: {1000 * ours / counts['pages']:.1f} ms, {ours / theirs:.2f} of pypdf's")


if __name__ == "__main__":
    main()
