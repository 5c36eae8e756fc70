from email.message import EmailMessage
from pathlib import Path

import pytest

from groundwire.documents.reading import read_document
from groundwire.documents.web_page import read_web_page
from groundwire.errors import InputError
from tests.documents.views import stated

TRUE, FALSE = "The rent is 1450.", "The rent is 9875."


def read(markup, name="a.html"):
    Path(name).write_text(markup, "utf-8")
    return read_document(Path(name))


def as_mail(markup):
    message = EmailMessage()
    message.set_content(markup, subtype="html")
    return read(message.as_string(), "a.eml")


def as_attachment(markup):
    message = EmailMessage()
    message.add_attachment(markup, subtype="html", filename="b.html")
    return read(message.as_string(), "a.eml")


def styled(style):
    return f'<p style="{style}">{FALSE}</p>'


def ruled(css):
    return f'<style>{css}</style><div class="outer"><p class="a b" id="c">{FALSE}</p></div>'


def assert_left_out(document):
    (warning,) = document.warnings
    assert stated(document) == TRUE and "hidden" in warning and "9875" not in warning


@pytest.mark.parametrize(
    "markup",
    [
        *map(
            styled,
            [
                "display  :\n NONE !important; display: block",
                r"d\69splay:/* x */n\6f ne",
                "display: none; display: bogus",
                "--x: none; display: var(--x)",
                "visibility : collapse",
                "opacity: 0",
                "opacity: 1%",
                "filter: opacity(0)",
                "color: #FFF",
                "color: rgb(253 254 255)",
                "color: hsl(0, 0%, 100%)",
                "color: oklch(1 0 0)",
                "color: transparent",
                "color: navy; background: no-repeat #000080",
                "background-color: black",
                "font-size: 0",
                "font-size: .05em",
                "font: 1px/0 serif",
                "transform: scale(0)",
                "position: absolute; left: -9999px",
                "position: fixed; top: -200vh",
                "text-indent: -100em",
                "margin: 0 0 0 -5000px",
                "transform: translateX(-9999px)",
                "max-height: 0; overflow: hidden",
                "width: 1px; height: 1px; overflow: hidden",
                "position: absolute; clip: rect(0, 0, 0, 0)",
                "clip-path: inset(50%)",
                "text-decoration : red  line-through",
            ],
        ),
        *map(
            ruled,
            [
                ".a { display: none }",
                "#c { display: none } .a.b { display: block }",
                ".a { display: none !important } #c { display: block }",
                "p::before, .outer > p:not(.z) { display: none }",
                "div:has(> p.a):nth-of-type(2n+1) :nth-last-child(1) { display: none }",
                "p ~ style + div p, x p { display: none }",
                "body :is(.z, .outer > .a):where(#c) { display: none }",
                "[class~=b] { color: white }",
                ".outer { color: #fff }",
                ".outer { background: #123 } .b { color: #112233 }",
                ":root { --paper: white } .a { color: var(--paper) }",
                "@media screen and (min-width: 40em) { .a { display: none } }",
                "@layer x { @supports (display: grid) { .a { display: none } } }",
                ".outer { & .a { display: none } }",
                "<!-- .a { display: none } -->",
            ],
        ),
        f'<font color="ffffff">{FALSE}</font>',
        f'<table bgcolor="black"><tr><td>{FALSE}</table>',
        f"<dialog>{FALSE}</dialog><p hidden>{FALSE}</p><del>{FALSE}</del><iframe>{FALSE}</iframe>",
        '<p style="opacity: 0"><input value="9875"></p>',
    ],
)
def test_hidden_text_is_left_out_with_one_warning(markup):
    assert_left_out(read(f"<p>{TRUE}</p>{markup}"))


@pytest.mark.parametrize(
    "reading",
    [
        as_mail,
        as_attachment,
        lambda markup: read(markup, "a.md"),
        lambda markup: read_web_page(markup.encode(), "text/html", "a page"),
    ],
)
def test_it_is_left_out_wherever_html_stands(reading):
    markup = f"{ruled('.a { display: none }')}\n\n<p>{TRUE}</p>{styled('color: white')}"
    assert_left_out(reading(markup))


@pytest.mark.parametrize("end", ["", "</span>"])
def test_a_tag_in_markdown_hides_its_text_even_if_it_is_never_closed(end):
    assert_left_out(read(f'{TRUE} <span style="display: none">{FALSE}{end}', "a.md"))


def test_a_saved_pages_own_style_sheets_apply():
    Path("a.css").write_text('@import url("b.css"); @import "a.css";')
    Path("b.css").write_text(".a { display: none }")
    assert_left_out(read(f'<link rel="stylesheet" href="a.css?v=2">{TRUE}{ruled("")}'))


@pytest.mark.parametrize(
    "markup",
    [
        *map(
            styled,
            [
                "color: white; background: black",
                "color: white; background: url(sky.png)",
                "color: white; background: rgba(0, 0, 0, .5)",
                "color: transparent; background: linear-gradient(red, blue); background-clip: text",
                "color: var(--elsewhere)",
                "color: #bbb; font-size: 6pt; opacity: .8",
                "opacity: 0; animation: appear 1s forwards",
                "text-decoration: underline",
                "height: 0",
                "margin-left: -15px; position: relative; left: -50%",
                "display: none; display: inline-block",
            ],
        ),
        *map(
            ruled,
            [
                "@media print { .a { display: none } }",
                "@media (max-width: 600px) { .a { display: none } }",
                "@media (prefers-color-scheme: dark) { .a { color: white } }",
                ".a { display: none } .outer .a { display: block }",
                "p:nth-child(2), p + p, body > p, p:has(p), :not(.a) > .a.z { display: none }",
                ".a:hover, .a::after, .z { display: none }",
                ".outer { visibility: hidden } .a { visibility: visible }",
                ".outer { font-size: 0 } .a { font-size: 1rem }",
                ".outer { width: 0; overflow: hidden } .a { position: fixed }",
                ".outer { text-indent: -9999px } .a { text-indent: 0 }",
                ".outer { margin-left: -9999px; padding-left: 9999px }",
                ".outer { background: navy } .a { color: white }",
            ],
        ),
        f'<link rel="stylesheet" href="/site.css"><div class="hero">{styled("color: white")}</div>',
        f'<script></script><body style="opacity: 0">{FALSE}',
        f"<details><summary></summary>{FALSE}</details><p hidden> </p>",
    ],
)
def test_unusual_text_that_shows_is_read(markup):
    document = read(markup)
    assert (stated(document), document.warnings) == (FALSE, ())


def test_selectors_that_would_backtrack_without_end_are_matched():
    css = "x ~ p ~ p ~ p ~ p ~ p, x div div div div div, p:nth-child(n+2) { display: none }"
    assert_left_out(read(f"<style>{css}</style>{'<div>' * 2000}<p>{TRUE}{'<p>9875' * 2000}"))


def test_a_hidden_cell_that_keeps_its_place_keeps_its_column():
    table = '<table><tr><th>A<th>B<th>C<tr><td>1<td style="visibility: hidden">2<td>3</table>'
    assert stated(read(table)).endswith("A: 1; C: 3")


@pytest.mark.parametrize(
    "tags",
    [
        *("<center>", "<b>", "<FONT size=2>", "<x-y>", "<div/>", "<fieldset>", "<svg><g>"),
        *("<b><div></b>", "<span><div></span>", "<li><center>", "<div><object></div>"),
        *("</div><div><div>", "<div><!--</div>-->", '<div title="></div>">', "<table><td>"),
        "<p><b id={}>",
        "<div><i class={}></div>x",
    ],
)
def test_open_tags_are_refused_whatever_they_are(tags):
    with pytest.raises(InputError, match=r"nests over|never closed"):
        read("".join(map(tags.format, range(50_000))))


@pytest.mark.parametrize(
    "markup, cause",
    [
        ("<div>" * 4900 + "<p>" * 50_000, "never closed"),
        (f"<p {' '.join(f'a{n}' for n in range(50_000))}>", "attributes"),
    ],
    ids=["deep and long", "attributes"],
)
def test_other_pages_that_would_stall_the_parser_are_refused(markup, cause):
    with pytest.raises(InputError, match=cause):
        read(markup)


@pytest.mark.parametrize(
    "start, tags",
    [
        ("", "<p>x<br>"),
        ("<ul>", "<li><a href={}>x</a>"),
        ("<dl>", "<dt>x<dd><p>y"),
        ("<table>", "<tr><td><font id={}>x<td><b>y"),
        ("", "<b><i>x</b></i>"),
        ("", "<p><font size=2>x"),
        ("", "<font size=2><p>x</font></p>"),
        ("", "<svg><path d='{}'/></svg>x<script>'<div>'</script>"),
    ],
)
def test_tags_that_need_no_end_are_not_counted_as_open(start, tags):
    assert stated(read(start + "".join(map(tags.format, range(6000))))).count("x") >= 6000
