"""Invoices in many layouts and five languages: `python -m benchmarks.made_invoices FOLDER [SEED]`.

Each takes its heading, its table and its totals from a few common designs. `gold.json` has, for
each file, its `fields`, its `lines`, the `labelled` values as printed, and the `rows` as printed.
"""

import json
import random
import sys
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from babel.dates import format_date
from babel.numbers import format_currency

from benchmarks.printing import printer

Pairs = Sequence[tuple[str, str]]


class Wording(NamedTuple):
    locale: str
    currency: str
    title: str
    facts: str
    columns: str
    sums: str
    to: str
    firms: str
    address: str
    goods: str
    closing: str


WORDINGS = {
    "en": Wording(
        *("en_US", "USD", "Invoice", "Invoice number|Invoice date|Due date|Customer ID"),
        *("Description|Qty|Unit price|Amount", "Subtotal|Sales tax|Total", "Bill to"),
        "Harlow Tools Inc.|Birch & Finch LLC|Northgate Dental Group|Okafor Logistics Ltd",
        "418 Alder Street|Portland, OR 97205",
        "Steel brackets|Site survey|Cable ties, pack of 100|Annual support plan|Delivery|"
        "Replacement of the pump in the east wing, with all seals and a pressure test afterwards",
        "Thank you for your business. Please quote the invoice number with your payment.",
    ),
    "de": Wording(
        *("de_DE", "EUR", "Rechnung", "Rechnungsnummer|Rechnungsdatum|Fällig am|Kundennummer"),
        *("Bezeichnung|Menge|Einzelpreis|Betrag", "Zwischensumme|Umsatzsteuer|Gesamtbetrag"),
        "Rechnungsempfänger",
        "Brandt Werkzeuge GmbH|Lindner & Söhne KG|Praxis Dr. Albrecht|Voigt Logistik AG",
        "Lindenstraße 14|50674 Köln",
        "Stahlwinkel|Aufmaß vor Ort|Kabelbinder, 100 Stück|Wartungsvertrag|Lieferung|"
        "Austausch der Pumpe im Ostflügel mit allen Dichtungen und anschließender Druckprüfung",
        "Vielen Dank für Ihren Auftrag. Bitte geben Sie bei der Zahlung die Nummer an.",
    ),
    "fr": Wording(
        *("fr_FR", "EUR", "Facture", "N° de facture|Date de facture|Échéance|Code client"),
        *("Désignation|Qté|Prix unitaire|Montant", "Total HT|TVA|Total TTC", "Facturé à"),
        "Outillage Marchand SARL|Lefèvre et Fils SAS|Cabinet Rousseau|Transports Girard SA",
        "27 rue des Tilleuls|69003 Lyon",
        "Équerres en acier|Relevé sur place|Colliers, lot de 100|Contrat d'entretien|Livraison|"
        "Remplacement de la pompe de l'aile est, avec tous les joints et un essai de pression",
        "Merci de votre confiance. Veuillez rappeler le numéro avec votre règlement.",
    ),
    "es": Wording(
        *("es_ES", "EUR", "Factura", "Número de factura|Fecha de emisión|Vencimiento|Nº cliente"),
        *("Concepto|Cantidad|Precio|Importe", "Base imponible|IVA|Total", "Facturar a"),
        "Herramientas Ortega S.L.|Navarro e Hijos S.A.|Clínica Belmonte|Logística Ibarra S.L.",
        "Calle del Olmo 9|46003 Valencia",
        "Escuadras de acero|Medición en obra|Bridas, 100 unidades|Mantenimiento anual|Envío|"
        "Sustitución de la bomba del ala este, con todas las juntas y una prueba de presión",
        "Gracias por su confianza. Indique el número al realizar el pago.",
    ),
    "zh": Wording(
        *("zh_CN", "CNY", "发票", "发票号码|开票日期|付款期限|客户编号"),
        *("项目名称|数量|单价|金额", "小计|税额|价税合计", "购买方"),
        "华林工具有限公司|青禾贸易有限公司|明德口腔诊所|远帆物流股份有限公司",
        "文三路 88 号|浙江省杭州市西湖区",
        "钢制角码|现场测量|扎带（100 根）|年度维护服务|运费|"
        "更换东楼水泵及全部密封件，完工后进行压力测试并出具书面检测报告和保修凭证",
        "感谢惠顾。付款时请注明发票号码。",
    ),
}

STYLE = """
body { font: 10pt "DejaVu Sans", "Noto Sans CJK SC" } table { border-collapse: collapse }
td, th { padding: 3px 8px; text-align: left; vertical-align: top } .wide { width: 100% }
.sides { display: flex; justify-content: space-between; margin: 18px 0 } .r { text-align: right }
.grid td, .grid th { border: 1px solid } .middle td { vertical-align: middle }
.lined td, .lined th { border-bottom: 1px solid #999 } .band th { background: #234; color: white }
.band tr:nth-child(even) td { background: #eee } .sums { margin: 12px 0 12px auto }
.bars td, .bars th { border: solid; border-width: 0 1px } .bars, .bars th { border: 1px solid }
small { color: #555; font-size: 7.5pt } .plain th { font-weight: normal }
.mark { position: fixed; color: #0002; font-weight: bold; white-space: nowrap }
"""


def _rows(pairs: Pairs, colon: str = "", kind: str = "") -> str:
    rows = "".join(f"<tr><td>{a}{colon}<td class=r>{b}" for a, b in pairs)
    return f"<table class='{kind}'>{rows}</table>"


def _sides(*parts: str) -> str:
    return f"<div class=sides><div>{'</div><div>'.join(parts)}</div></div>"


def _across(pairs: Pairs, kind: str) -> str:
    labels, values = (
        "".join(f"<{tag}>{e[n]}" for e in pairs) for n, tag in enumerate(["th", "td"])
    )
    return f"<table class='wide {kind}'><tr>{labels}<tr>{values}</table><br>"


def _boxes(pairs: Pairs) -> str:
    cells = [f"<td><small>{a}</small><br>{b}" for a, b in pairs]
    return f"<table class='wide grid'><tr>{''.join(cells[:2])}<tr>{''.join(cells[2:])}</table><br>"


def _in_fours(pairs: Pairs) -> str:
    cells = [f"<th>{a}<td>{b}" for a, b in pairs]
    return f"<table class='wide grid'><tr>{''.join(cells[:2])}<tr>{''.join(cells[2:])}</table><br>"


# Each is given the title, the vendor's address, the customer's under its label, and the facts.
HEADS: dict[str, Callable[[str, str, str, Pairs], str]] = {
    "lines": lambda t, v, c, f: f"{v}{t}{c}<p>{'<br>'.join(f'{a}: {b}' for a, b in f)}</p>",
    "beside": lambda t, v, c, f: _sides(v, t) + _sides(c, _rows(f, ":")),
    "bare": lambda t, v, c, f: _sides(t, v) + _sides(c, _rows(f)),
    "across": lambda t, v, c, f: t + _sides(v, c) + _across(f, ""),
    "banded": lambda t, v, c, f: _sides(v, t) + f"{c}<br>" + _across(f, "band"),
    "stacked": lambda t, v, c, f: (
        _sides(v, t) + _sides(c, "".join(f"<p><b>{a}</b><br>{b}</p>" for a, b in f))
    ),
    "captions": lambda t, v, c, f: (
        t + _sides(v, c) + _sides(*(f"<small>{a}</small><br>{b}" for a, b in f))
    ),
    "boxes": lambda t, v, c, f: _sides(v, t) + f"{c}<br>" + _boxes(f),
    "fours": lambda t, v, c, f: t + _sides(v, c) + _in_fours(f),
    "right": lambda t, v, c, f: (
        v + _sides(c, f"<div class=r>{'<br>'.join(f'<b>{a}:</b> {b}' for a, b in f)}</div>") + t
    ),
}
TABLES = ["", "grid", "lined", "band", "grid middle", "bars", "plain", "lined middle"]
MARKS = {
    3: "<div class=mark style='top: 300px; left: 120px; font-size: 70pt'>DRAFT</div>",
    7: "<div class=mark style='top: 330px; left: 150px; font-size: 5em; rotate: -30deg'>PAID</div>",
    10: "".join(
        f"<div class=mark style='top: {y}px; left: {x}px; font-size: 13pt'>COPY</div>"
        for x in range(20, 640, 130)
        for y in range(10, 950, 67)
    ),
}
LAYOUTS = 12


def invoice(layout: int, words: Wording, draw: random.Random) -> tuple[str, dict[str, Any]]:
    def money(amount: float) -> str:
        return format_currency(amount, words.currency, locale=words.locale)

    vendor, customer = draw.sample(words.firms.split("|"), 2)
    day = date(2025, 1, 1) + timedelta(draw.randrange(360))
    due, number = day + timedelta(30), f"{draw.choice('ARF')}-{draw.randrange(10_000, 99_999)}"
    spelling = draw.choice(["medium", "long"])
    days = [format_date(each, spelling, words.locale) for each in (day, due)]
    values = [number, *days, str(draw.randrange(1000, 9999))]
    facts = list(zip(words.facts.split("|"), values, strict=True))
    lines = []
    for _ in range(45 if layout % 4 == 1 else draw.randrange(1, 7)):
        count, price = draw.randrange(1, 13), draw.randrange(150, 90_000) / 100
        good = draw.choice(words.goods.split("|"))
        amount = round(count * price, 2)
        lines.append(
            {"description": good, "quantity": count, "unit_price": price, "amount": amount}
        )
    rows = [
        [e["description"], str(e["quantity"]), money(e["unit_price"]), money(e["amount"])]
        for e in lines
    ]
    net = round(sum(each["amount"] for each in lines), 2)
    tax = round(net * 0.19, 2)
    sums = list(zip(words.sums.split("|"), map(money, (net, tax, net + tax)), strict=True))

    address = words.address.replace("|", "<br>")
    head = list(HEADS.values())[layout % len(HEADS)](
        f"<h1>{words.title}</h1>",
        f"<div><b style='font-size: 13pt'>{vendor}</b><br>{address}</div>",
        f"<div><b>{words.to}{':' * (layout % 2)}</b><br>{customer}<br>{address}</div>",
        facts,
    )
    columns = words.columns.split("|")
    header = f"<tr><th style='width: 46%'>{'<th class=r>'.join(columns)}"
    body = "".join(f"<tr style='break-inside: avoid'><td>{'<td class=r>'.join(e)}" for e in rows)
    foot = [
        "".join(f"<tr><td colspan=3 class=r><b>{a}</b><td class=r>{b}" for a, b in sums),
        "".join(f"<tr><td><td><td class=r>{a}<td class=r>{b}" for a, b in sums),
        "",
    ][layout % 3]
    header = f"<thead>{header}</thead>" if layout != 5 else header
    table = f"<table class='wide {TABLES[layout % len(TABLES)]}'>{header}{body}{foot}</table>"
    html = (
        f"<style>{STYLE}</style>{MARKS.get(layout, '')}{head}{table}"
        f"{'' if foot else _rows(sums, ':' * (layout % 2), 'sums')}<p>{words.closing}</p>"
    )
    fields = {"vendor": vendor, "customer": customer, "invoice_number": number}
    fields |= {"date": day.isoformat(), "due_date": due.isoformat()}
    return html, {
        "fields": fields | {"subtotal": net, "tax": tax, "total": round(net + tax, 2)},
        "lines": lines,
        "labelled": [*facts, (words.to, customer), *sums],
        "rows": [dict(zip(columns, row, strict=True)) for row in rows],
    }


def make(folder: Path, seed: int = 0) -> dict[str, Any]:
    folder.mkdir(parents=True, exist_ok=True)
    draw, gold = random.Random(seed), {}
    with printer() as printed:
        for language, words in WORDINGS.items():
            for layout in range(LAYOUTS):
                name = f"{language}{layout:02}.pdf"
                html, gold[name] = invoice(layout, words, draw)
                printed(html, folder / name)
    (folder / "gold.json").write_text(json.dumps(gold, ensure_ascii=False, indent=1), "utf-8")
    return gold


if __name__ == "__main__":
    make(Path(sys.argv[1]), *map(int, sys.argv[2:]))
