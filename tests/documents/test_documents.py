import json
from email.message import EmailMessage
from pathlib import Path

import pytest

from groundwire.documents import grids, parts
from groundwire.documents.reading import find_documents, read_document
from groundwire.documents.web_page import read_web_page
from groundwire.errors import InputError
from tests.documents.views import sections, stated

SAMPLES = Path(__file__).parent / "samples"
MARKDOWN = """\
# Café guide

The **terrace** opens at [nine](https://example.org) and
closes at `dusk`.

## Prices

| Drink | Price |
|---|---|
| Crème | 3 € |

- Cards are welcome
- Dogs are too

```sh
# not a heading
order --now
```
"""


def read(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_document(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_reads_as_it_renders(tmp_path, encoding, newline):
    document = read(tmp_path, "guide.MD", MARKDOWN.replace("\n", newline).encode(encoding))
    assert document.title == "Café guide"
    assert [section[:2] for section in sections(document)] == [
        (("Café guide",), ["The terrace opens at nine and closes at dusk."]),
        (
            ("Café guide", "Prices"),
            [
                "Drink: Crème; Price: 3 €",
                "Cards are welcome\nDogs are too\n# not a heading\norder --now",
            ],
        ),
    ]


def test_front_matter_gives_the_title_and_no_text(tmp_path):
    document = read(tmp_path, "a.md", '---\ntitle: "Hours"\ndraft: true\n---\nOpen daily.')
    assert (document.title, stated(document)) == ("Hours", "Open daily.")


def test_html_keeps_only_what_a_reader_sees(tmp_path):
    page = """<title>Tower &amp; park</title><style>p {}</style><nav><a>Home</a></nav>
        <h2>Size</h2><p>It is <b>634</b>&nbsp;m
        tall.<script>track()</script><!-- draft --></p><div hidden>Old</div><div>Open</div>"""
    document = read(tmp_path, "a.html", page)
    assert document.title == "Tower & park"
    assert [section[:2] for section in sections(document)] == [
        (("Size",), ["It is 634 m tall.", "Open"])
    ]


def test_a_heading_with_nothing_under_it_is_text(tmp_path):
    document = read(tmp_path, "a.md", "# Notice\n## Shut on Friday\n## Parking\nFree.\n## Bye")
    assert [section[:2] for section in sections(document)] == [
        (("Notice",), ["Shut on Friday"]),
        (("Notice", "Parking"), ["Free."]),
        (("Notice",), ["Bye"]),
    ]


def test_the_first_of_several_top_headings_is_no_title(tmp_path):
    assert read(tmp_path, "leave.md", "# Germany\n30 days.\n# France\n25 days.").title == "leave"


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    "markup, text",
    [
        ("10<sup>6</sup> cells, 10<sup>-3</sup> g", "10^6 cells, 10^-3 g"),
        ("2<sup>n+1</sup> and <sup>1</sup>5 more", "2^(n+1) and ^(1)5 more"),
        ('634<sup><a href="#n">2</a></sup> m', "634[2] m"),
        ('634<a href="#n"><sup>2</sup></a> m', "634[2] m"),
        ("the 1<sup>st</sup> H<sub>2</sub>O, 101<sub>2</sub>", "the 1st H2O, 101_2"),
        ("<del>50</del><ins>30</ins> euros, <s>9</s>8 cents", "30 euros, 8 cents"),
        ('4<span style="color:red; DISPLAY: none">9</span> days', "4 days"),
        ("<table><tr><th>A<th>m<sup>2</sup><tr><td>1<td>10<sup>3</sup></table>", "A: 1; m^2: 10^3"),
        ('<ol start="3"><li><p>Stop</p><li value="7"><p>Drain</p></ol>', "3. Stop\n\n7. Drain"),
        ('10<span style="vertical-align: super">6</span> g', "10^6 g"),
        ('Age <input value="42"> <input type="checkbox" checked> re&shy;ﬁt', "Age 42 ☒ refit"),
        ("3~5 days or 7~9, ~2~ g", "3~5 days or 7~9, ~2~ g"),
        ('950<span style="position:relative;top:-3.5pt">2</span> m', "950^2 m"),
        ('9<span style="position:relative;margin-top:-1px">5</span> m', "95 m"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup></math> g", "10^6 g"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cup", "1/2 cup"),
        ('4<span style="visibility: hidden">9</span> <ruby>日<rt>か</rt></ruby>', "4 日"),
        ("2*3*4 cm", "2*3*4 cm"),
        ('<ol type="a"><li>Stop</ol>', "a. Stop"),
    ],
)
def test_markup_never_changes_a_number(tmp_path, name, markup, text):
    assert stated(read(tmp_path, name, markup)) == text


def test_a_markdown_footnote_keeps_its_mark(tmp_path):
    assert (
        stated(read(tmp_path, "a.md", "950[^a]\n\n[^a]: Before tax."))
        == "950[1]\n\n[1] Before tax."
    )


def test_markdown_steps_are_numbered_and_struck_text_is_dropped(tmp_path):
    assert stated(read(tmp_path, "a.md", "1. Stop\n1. Pay ~~50~~ 30")) == "1. Stop\n2. Pay 30"


@pytest.mark.parametrize(
    "prose",
    [
        "Never use the <script> tag inline.",
        "<script> tags are banned.",
        "Put <title> first, and <s> before a sentence.",
        "It returns List<String> on deploy <env>.",
        "<!-- opens a comment.",
        "Open with <style>.\n\nClose with </style>.",
    ],
)
def test_a_bare_tag_in_markdown_is_a_word(tmp_path, prose):
    document = read(tmp_path, "a.md", f"{prose}\n\n## Refunds\n\nUse `</script>` in *14* days.")
    assert stated(document) == f"{prose}\n\nUse </script> in 14 days."
    assert sections(document)[-1][0] == ("Refunds",)


def test_real_html_in_markdown_is_still_markup(tmp_path):
    markdown = (
        '<div align="center">\n\n<script>\na()\n\nb()\n</script>\n\n<!-- draft -->\n\n'
        "Press <kbd>Esc</kbd><br>or <Icon /> [go](<a b.md>) to \\<x>.\n\n```\nList<T>\n```"
    )
    assert stated(read(tmp_path, "a.md", markdown)) == "Press Esc\nor go to <x>.\n\nList<T>"


@pytest.mark.parametrize(
    "name, content", [("a.html", "<div></div><script>a()</script>"), ("a.md", ""), ("a.txt", " \n")]
)
def test_a_file_without_text_is_named(tmp_path, name, content):
    with pytest.raises(InputError, match=f"{name} holds no text"):
        read(tmp_path, name, content)


def test_deep_nesting_is_read_up_to_a_limit(tmp_path):
    assert stated(read(tmp_path, "a.html", "<div>" * 3000 + "Deep.")) == "Deep."
    with pytest.raises(InputError, match="nests over"):
        read(tmp_path, "a.html", "<div>" * 100_000)


def test_plain_text_is_unwrapped_but_keeps_its_lists(tmp_path):
    text = "Hours\nThe terrace opens at nine in the morning and\ncloses at dusk.\n- No dogs\n\nBye"
    document = read(tmp_path, "notes.txt", text)
    assert document.title == "notes"
    assert stated(document) == text.replace("and\n", "and ")


def test_wrapped_chinese_gains_no_spaces(tmp_path):
    line = "这座跨江大桥经过九年的建设终于正式通车"
    for name in ("a.txt", "a.md"):
        assert stated(read(tmp_path, name, f"{line}\n{line}。")) == f"{line}{line}。"


def test_a_number_is_no_title(tmp_path):
    assert read(tmp_path, "0042.txt", "Text.").title == ""


def test_a_document_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "MAX_TEXT_CHARACTERS", 10)
    with pytest.raises(InputError, match="Split it up"):
        read(tmp_path, "a.md", "More than ten characters.")


def test_the_walk_finds_nested_documents_and_skips_the_rest(tmp_path):
    wanted = ["a.TXT", "b/c/d.Pdf", "b/e.htm"]
    for name in [
        *wanted,
        ".git/f.md",
        "._a.txt",
        "node_modules/g.md",
        "~$i.docx",
        "h.mp3",
        "j.MP3",
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    found = find_documents(tmp_path)
    assert found.paths == [tmp_path / name for name in wanted]
    assert len(found.passed_over) == 2 and "2 .mp3" in found.warnings[0]


def test_files_folders_and_globs_can_be_mixed(tmp_path, monkeypatch):
    names = ["a [1].md", "b/c.txt", "d/e.md", "d/f.txt", "d/g/h.md"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    found = find_documents(["d/**/*.md", "a [1].md", tmp_path / "b", "b/c.txt", "*.pdf"])
    assert found.paths == [tmp_path / name for name in names if name != "d/f.txt"]
    assert found.warnings == ["No file matches *.pdf."]
    before = find_documents("b").stamps
    (tmp_path / "b/c.txt").write_text("New.")
    assert find_documents("b").stamps != before
    with pytest.raises(InputError, match="gone does not exist"):
        find_documents("gone")


@pytest.mark.parametrize(
    "table, texts",
    [
        ("<tr><th colspan=1>A<th>B<tr><td>1<td>2", ["A: 1; B: 2"]),
        ("<tr><th>A<th>B<tr><td rowspan=2>1<td>2<tr><td>3", ["A: 1; B: 2", "A: 1; B: 3"]),
        ("<tr><th>A<th>B<tr><td>1<td rowspan=0>2<tr><td>3", ["A: 1; B: 2", "A: 3; B: 2"]),
        ("<tr><th>A<th>B<th>C<tr><td>1<td colspan=2>2", ["A: 1; B / C: 2"]),
        ("<tr><th>A<th>B<tr><td colspan=2>Teas<tr><td>1<td>2", ["Teas", "Teas: A: 1; B: 2"]),
        (
            "<tr><th rowspan=2>Tea<th colspan=2>Price<tr><th>S<th>L<tr><td>Mint<td>3<td>4",
            ["Tea: Mint; Price S: 3; Price L: 4"],
        ),
        ("<tr><td><td colspan=2>2024<tr><td>Sales<td>$<td>12", ["Sales; 2024: $12"]),
        ("<tr><th>Name<td>Ann<tr><th>Age<td>30", ["Name: Ann", "Age: 30"]),
        ("<tr><th>A<th>B<tr><td>1<td>", ["A: 1"]),
        ("<tr><td>Menu<td><table><tr><th>A<th>B<tr><td>1<td>2</table>", ["Menu", "A: 1; B: 2"]),
    ],
)
def test_each_value_has_its_own_columns_name(tmp_path, table, texts):
    assert stated(read(tmp_path, "a.html", f"<table>{table}</table>")).split("\n\n") == texts


def test_a_named_link_keeps_its_own_name(tmp_path):
    (tmp_path / "blob").write_text("Text.")
    (tmp_path / "a.txt").symlink_to("blob")
    assert find_documents(tmp_path / "a.txt").paths == [tmp_path / "a.txt"]


def test_a_tables_caption_and_units_are_headings(tmp_path):
    page = "<p>(In millions)<table><caption>Sales</caption><tr><th>A<th>B<tr><td>1<td>2</table>"
    assert sections(read(tmp_path, "a.html", page))[1][0] == ("Sales", "(In millions)")


def test_merged_cells_cannot_make_a_small_file_huge(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "MAX_PLACES", 10_000)
    with pytest.raises(InputError, match="too large"):
        read(tmp_path, "a.html", "<table><tr><td>a<td colspan=999 rowspan=0>b" + "<tr>" * 99)


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("Dose: 50 µg", "cp1252"),
        ("The dose is 50 µg daily. " * 3 + "Go.", "cp1252"),
        ("Take 50 µg at 20 °C ± 2.", "cp1252"),
        ("Привет, это русский текст", "cp1251"),
        ("这座跨江大桥经过九年的建设", "gbk"),
        ("東京タワーの高さは333メートルです", "cp932"),
        ("안녕하세요 한국어 텍스트입니다", "cp949"),
    ],
)
def test_a_guessed_encoding_is_named(tmp_path, text, encoding):
    document = read(tmp_path, "a.txt", text.encode(encoding))
    assert stated(document) == text and "set encoding" in document.warnings[0]


def test_a_given_encoding_confines_a_stray_byte_to_its_place(tmp_path):
    assert read(tmp_path, "a.txt", "Café, 50 µg".encode() + b"\x92.").warnings
    document = read_document(tmp_path / "a.txt", "utf-8")
    assert stated(document) == "Café, 50 µg\ufffd." and "not utf-8" in document.warnings[0]


@pytest.mark.parametrize("saved", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_given_encoding_leaves_the_unicode_files_beside_it_alone(tmp_path, saved):
    (tmp_path / "a.txt").write_text("Price: £5", saved)
    document = read_document(tmp_path / "a.txt", "cp1252")
    assert (stated(document), document.warnings) == ("Price: £5", ())


@pytest.mark.parametrize(
    "label, saved, text",
    [
        ("iso-8859-1", "cp1252", "“£5”"),
        ("us-ascii", "utf-8", "Café"),
        ("gb2312", "gbk", "朱镕基"),
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-8859-2", "iso8859-2", "Śląsk"),
        ("unknown-8bit", "ascii", "Hello"),
    ],
)
def test_a_declared_encoding_is_read_as_its_writer_meant_it(tmp_path, label, saved, text):
    body, kind = text.encode(saved), f"text/html; charset={label}"
    for document in (
        read(tmp_path, "a.eml", f"Content-Type: {kind}\n\n".encode() + body),
        read(tmp_path, "a.html", f'<meta charset="{label}">'.encode() + body),
        read_web_page(body, kind, "a page"),
    ):
        assert (stated(document), document.warnings) == (text, ())


@pytest.mark.parametrize("separator", ",;\t")
def test_csv_keeps_its_title_and_names_its_values(tmp_path, separator):
    content = "Menu,\n\nDrink,Price\nTea,03\n".replace(",", separator)
    assert stated(read(tmp_path, "a.csv", content)) == "Menu\n\nDrink: Tea; Price: 03"


def test_notes_above_a_header_are_not_taken_for_it(tmp_path):
    content = "Exported,3 May\nDrink,Size,Price\nTe\u0301,S,3\n"
    assert stated(read(tmp_path, "a.csv", content)).endswith("May\n\nDrink: Té; Size: S; Price: 3")


def test_json_records_are_whole_and_numbers_are_as_written(tmp_path):
    content = '{"id": "A", "to": {"city": "Ayr"}, "lines": [{"n": 1.10, "tags": ["x", null]}]}'
    assert sections(read(tmp_path, "a.json", content)) == [
        ((), ["id: A; to > city: Ayr"], None),
        (("lines (id: A)",), ["n: 1.10; tags: [x, null]"], None),
    ]
    assert stated(read(tmp_path, "a.jsonl", '{"a": 1}\n{"a": true}')) == "a: 1\n\na: true"
    assert stated(read(tmp_path, "a.json", json.dumps("half \ud83d"))) == "half ?"
    for content, cause in ('{\n"a": }', "Line 2"), ("[" * 100_000, "too deep"):
        with pytest.raises(InputError, match=cause):
            read(tmp_path, "a.json", content)


def test_an_email_gives_its_headers_and_one_body(tmp_path):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.org>", "Café"
    message.set_content("106 cells")
    message.add_alternative("10<sup>6</sup> µg", subtype="html", charset="cp1252", cte="base64")
    message.add_attachment(b"%PDF", "application", "pdf", filename="bill.pdf")
    document = read(tmp_path, "a.eml", bytes(message))
    assert stated(document) == "From: Zoë <zoe@example.org>\nSubject: Café\n\n10^6 µg"
    assert document.title == "Café" and "bill.pdf" in document.warnings[0]


def test_a_line_that_a_mailer_wrapped_within_a_word_is_joined(tmp_path):
    mail = "Content-Type: text/plain; format=flowed; delsp=yes\n\nA reim \nbursement is  \ndue."
    assert stated(read(tmp_path, "a.eml", mail)) == "A reimbursement is due."


def test_a_forwarded_email_has_its_own_subject(tmp_path):
    inner, message = EmailMessage(), EmailMessage()
    inner["Subject"], message["Subject"] = "Rent", "Fwd"
    inner.set_content("It is 5.")
    message.add_attachment(inner)
    message.add_attachment("Pay in May.", filename="note.txt")
    assert [each[:2] for each in sections(read(tmp_path, "a.eml", bytes(message)))[1:]] == [
        (("Fwd", "Attachment note.txt"), ["Pay in May."]),
        (("Rent",), ["Subject: Rent", "It is 5."]),
    ]


@pytest.mark.parametrize("signed", [False, True])
def test_an_attachment_is_read_under_its_name_with_its_own_pages(tmp_path, signed):
    message = EmailMessage()
    message.set_content("See the terms.")
    message.add_related(b"", "image", "png", filename="logo.png", disposition="inline", cid="<a>")
    for name in ("agreement.pdf", "budget.xlsx"):
        message.add_attachment((SAMPLES / name).read_bytes(), "application", "x", filename=name)
    message.add_attachment(b"PK", "application", "zip", filename="old.zip")
    if signed:
        inner, message = message, EmailMessage()
        message.make_mixed()
        message.attach(inner)
        message.add_attachment(b"", "application", "pkcs7-signature", filename="smime.p7s")
    message["Subject"] = "Deal"
    document = read(tmp_path, "a.eml", bytes(message))
    places = {text: (s[0], s[2]) for s in sections(document) for text in s[1]}
    assert places["See the terms."] == (("Deal",), None)
    rye = ("Deal", "Attachment agreement.pdf", "Prices", "(in thousands of euros)")
    assert places["Item: Rye; 2023: 75; 2024: 80"] == (rye, 2)
    assert places["Opened: 2012-05-22"] == (("Deal", "Attachment budget.xlsx", "Dates"), None)
    _, hidden, unread = document.warnings
    assert "a.eml > budget.xlsx has hidden" in hidden and "old.zip is not a document" in unread


@pytest.mark.parametrize("wrapper", ["main", 'div class="with-sidebar"'])
def test_a_web_page_gives_its_main_text(wrapper):
    page = f"""<title>Tower</title><ul>{"<li><a href=/>Home</a>" * 3}</ul><footer>Legal</footer>
        <div id="cookie-banner">Accept?</div><{wrapper}><p>It weighs 10<sup>6</sup> µg, by the
        makers' own account.</p><div class="share">Post</div></{wrapper.split()[0]}>"""
    document = read_web_page(page.encode("cp1252"), "text/html; charset=windows-1252", "a page")
    assert stated(document) == "It weighs 10^6 µg, by the makers' own account."
    with pytest.raises(InputError, match="image/png"):
        read_web_page(b"", "image/png", "a page")
