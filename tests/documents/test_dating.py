from pathlib import Path

import pytest
from langchain_core.documents import Document

from groundwire.documents.dating import moment
from groundwire.documents.reading import read_document
from groundwire.documents.web_page import read_web_page
from groundwire.retrieval.cut_documents import read_texts

LINKED = '<script type="application/ld+json">{%s}</script><p>Words.'


def day(found):
    return found and found.date().isoformat()


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.eml", "Date: Tue, 7 May 2019 09:00:00 +0200\n\nPaid on 1 June 2019.", "2019-05-07"),
        ("a.md", "---\ndate: 2019-05-07\nupdated: '2020-01-02'\n---\nWords.", "2020-01-02"),
        ("a.txt", "Invoice date: 25/04/2019\nDue date: 25/05/2019", "2019-04-25"),
        ("a.txt", "Date: 03/04/2019", None),
        ("a.txt", "Köln, den 7. Mai 2014\n\nSehr geehrte Frau Voigt, wir danken.", "2014-05-07"),
        ("a.txt", "CREDIT AGREEMENT\n\ndated as of March 24, 2019\n\namong us", "2019-03-24"),
        ("a.txt", 'This Lease (the "Lease") is made on 5 May 2018 between us.', "2018-05-05"),
        ("a.txt", "This Amendment to the Lease dated 5 May 2018 raises the rent.", None),
        ("a.txt", "Last updated on 2 June 2020\n\nIt opened on 1 May 1999.", "2020-06-02"),
        ("a.txt", "The mill opened on 1 May 1999.", None),
        ("a.txt", "Date of birth: 1 May 1999", None),
        ("a.csv", "Date,Rate\n2019-05-07,1.1\n2019-05-08,1.2", None),
    ],
)
def test_a_document_has_only_the_date_that_it_states_as_its_own(name, text, expected):
    Path(name).write_text(text, encoding="utf-8")
    assert day(read_document(Path(name)).published) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<meta property="article:published_time" content="2019-05-07T23:00Z">Hi', "2019-05-07"),
        ('<meta name="citation_date" content="2019/05/07">Words.', "2019-05-07"),
        (LINKED % '"datePublished": "2019-05-07", "dateModified": "2020-01-02"', "2020-01-02"),
        (LINKED % '"@type": "Event", "startDate": "2019-05-07T10:00:00"', None),
        ('<p>By Ann, <time pubdate datetime="2019-05-07">Tuesday</time>', "2019-05-07"),
        ('<p>The fair of <time datetime="2019-05-07">7 May 2019</time>', None),
        ("<p>Date: 7 May 2019<p>© 2020", None),
        ("<p>Published: 7 May 2019<p>Words.", "2019-05-07"),
    ],
)
def test_a_page_has_the_date_of_its_metadata(html, expected):
    assert day(read_web_page(html.encode(), "text/html", "a").published) == expected


@pytest.mark.parametrize(
    "stamp", [None, "", "yesterday", 7, "0001-01-01", "1970-01-01T00:00:00Z", "9999-12-31"]
)
def test_a_stamp_that_names_no_past_day_is_unknown(stamp):
    assert moment(stamp) is None


def test_a_loaders_pages_share_the_date_of_the_first():
    texts = ["Date: 7 May 2019", "Date: 9 June 2019"]
    [cut] = read_texts(Document(text, metadata={"source": "a.pdf"}) for text in texts)
    assert [snippet["published"][:10] for snippet in cut.snippets] == ["2019-05-07"] * 2
