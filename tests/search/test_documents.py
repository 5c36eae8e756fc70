import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from groundwire.errors import InputError
from groundwire.files import documents
from groundwire.files.documents import find_documents, read_document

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


def write_pdf(path, lines, password=None):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): entries[key] for key in entries})

    writer = PdfWriter()
    page = writer.add_blank_page(600, 800)
    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
    content = StreamObject()
    shown = "".join(f"({line}) Tj T* " for line in lines)
    content.set_data(f"BT /F1 12 Tf 14 TL 20 700 Td {shown} ET".encode())
    page.replace_contents(content)
    writer.add_metadata({"/Title": "Annual report"})
    if password:
        writer.encrypt(password)
    writer.write(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_reads_as_it_renders(tmp_path, encoding, newline):
    document = read(tmp_path, "guide.MD", MARKDOWN.replace("\n", newline).encode(encoding))
    assert document.title == "Café guide"
    assert document.sections == [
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
    assert (document.title, document.text) == ("Hours", "Open daily.")


def test_html_keeps_only_what_a_reader_sees(tmp_path):
    page = """<title>Tower &amp; park</title><style>p {}</style><nav><a>Home</a></nav>
        <h2>Size</h2><p>It is <b>634</b>&nbsp;m
        tall.<script>track()</script><!-- draft --></p><div hidden>Old</div><div>Open</div>"""
    document = read(tmp_path, "a.html", page)
    assert document.title == "Tower & park"
    assert document.sections == [(("Size",), ["It is 634 m tall.", "Open"])]


def test_a_heading_with_nothing_under_it_is_text(tmp_path):
    document = read(tmp_path, "a.md", "# Notice\n## Shut on Friday\n## Parking\nFree.\n## Bye")
    assert document.sections == [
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
        ('<ol type="a"><li>Stop</ol>', "Stop"),
    ],
)
def test_markup_never_changes_a_number(tmp_path, name, markup, text):
    assert read(tmp_path, name, markup).text == text


def test_markdown_steps_are_numbered_and_struck_text_is_dropped(tmp_path):
    assert read(tmp_path, "a.md", "1. Stop\n1. Pay ~~50~~ 30").text == "1. Stop\n2. Pay 30"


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
    assert document.text == f"{prose}\n\nUse </script> in 14 days."
    assert document.sections[-1].headings == ("Refunds",)


def test_real_html_in_markdown_is_still_markup(tmp_path):
    markdown = (
        '<div align="center">\n\n<script>\na()\n\nb()\n</script>\n\n<!-- draft -->\n\n'
        "Press <kbd>Esc</kbd><br>or <Icon /> [go](<a b.md>) to \\<x>.\n\n```\nList<T>\n```"
    )
    assert read(tmp_path, "a.md", markdown).text == "Press Esc\nor go to <x>.\n\nList<T>"


@pytest.mark.parametrize(
    "name, content", [("a.html", "<div></div><script>a()</script>"), ("a.md", ""), ("a.txt", " \n")]
)
def test_a_file_without_text_is_named(tmp_path, name, content):
    with pytest.raises(InputError, match=f"{name} holds no text"):
        read(tmp_path, name, content)


def test_merged_cells_are_never_put_under_the_wrong_column(tmp_path):
    table = "<table><tr><th>A<th>B<tr><td rowspan=2>1<td>2<tr><td>3</table>"
    assert read(tmp_path, "a.html", table).text == "A B\n1 2\n3"


def test_deep_nesting_is_read_up_to_a_limit(tmp_path):
    assert read(tmp_path, "a.html", "<div>" * 3000 + "Deep.").text == "Deep."
    with pytest.raises(InputError, match="nests over"):
        read(tmp_path, "a.html", "<div>" * 100_000)


def test_plain_text_is_unwrapped_but_keeps_its_lists(tmp_path):
    text = "Hours\nThe terrace opens at nine in the morning and\ncloses at dusk.\n- No dogs\n\nBye"
    document = read(tmp_path, "notes.txt", text)
    assert document.title == "notes"
    assert document.text == text.replace("and\n", "and ")


def test_wrapped_chinese_gains_no_spaces(tmp_path):
    line = "这座跨江大桥经过九年的建设终于正式通车"
    for name in ("a.txt", "a.md"):
        assert read(tmp_path, name, f"{line}\n{line}。").text == f"{line}{line}。"


def test_a_number_is_no_title(tmp_path):
    assert read(tmp_path, "0042.txt", "Text.").title == ""


def test_pdf(tmp_path):
    lines = ["Sales rose by a fifth in the year, mostly on the", "strength of exports."]
    document = read_document(write_pdf(tmp_path / "a.pdf", lines))
    assert (document.title, document.text) == ("Annual report", " ".join(lines))


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda path: write_pdf(path, []), "OCR"),
        (lambda path: write_pdf(path, ["Secret."], "word"), "password"),
        (lambda path: path.write_bytes(b"%PDF-1.4 cut short"), "as a PDF"),
        (lambda path: path.symlink_to("gone"), "cannot be read"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "report.pdf")
    with pytest.raises(InputError, match=rf"report\.pdf.*{cause}"):
        read_document(tmp_path / "report.pdf")


def test_a_document_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_CHARACTERS", 10)
    with pytest.raises(InputError, match="Split it up"):
        read(tmp_path, "a.md", "More than ten characters.")


def test_the_walk_finds_nested_documents_and_skips_the_rest(tmp_path):
    wanted = ["a.TXT", "b/c/d.Pdf", "b/e.htm"]
    for name in [*wanted, ".git/f.md", "._a.txt", "node_modules/g.md", "h.png"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert find_documents(tmp_path) == [tmp_path / name for name in wanted]
