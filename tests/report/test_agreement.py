#!/usr/bin/python3
"""A lab's figures are the same in every PDF, CSV file, JSON answer, workbook and mail."""
import csv
import email
import email.policy
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from decimal import ROUND_HALF_UP, Decimal
from email.message import EmailMessage
from html import unescape
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

FAIRBILL = os.environ["FAIRBILL"]
EXAMPLE = Path(os.environ["FAIRBILL_SOURCE"]) / "fixtures/example"
PERIOD = "2026-11"
# Arrives after October is closed, so that November has an adjustment as well as a subsidy.
LATE_JOB = ("JobID|Account|User|Partition|State|Submit|Start|End|NodeList|AllocTRES\n"
            "99001|lab_quantum_materials|u098|shared|COMPLETED|"
            "2026-10-10T00:00:00|2026-10-10T00:00:00|2026-10-11T10:00:00|c01|cpu=48\n")
PRICE, CENT = Decimal("0.002"), Decimal("0.01")
AMOUNT = r"[\d,]+\.\d\d"
Row = dict[str, Any]


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def prose(pdf: Path) -> str:
    order = "-raw" if pdf.parent.name == "labs" else "-layout"  # a statement has columns
    return " ".join(run("pdftotext", order, pdf, "-").split())


def html_prose(html: str) -> str:
    return " ".join(unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", html)).split())


def printed(figure: Decimal | int, decimals: int) -> str:
    return f"{Decimal(figure).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP):,}"


def hours(figure: Decimal | int) -> str:
    return printed(figure, 0 if figure >= 100 or figure == 0 else 1 if figure >= 1 else 2)


def number(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))


def csv_rows(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def first_sheet(path: Path) -> list[list[str]]:
    with zipfile.ZipFile(path) as book:
        strings = ["".join(item.itertext())
                   for item in ElementTree.fromstring(book.read("xl/sharedStrings.xml"))]
        sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    return [[strings[int(cell[0].text or "")] if cell.get("t") == "s" else "".join(cell.itertext())
             for cell in row] for row in sheet.iterfind(".//{*}row")]


class Agreement(unittest.TestCase):
    site: Path
    out: Path
    usage: dict[str, Row]
    shares: dict[str, Row]
    charges: dict[str, Row]

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, folder)
        cls.site, cls.out = folder / "site", folder / "out"
        shutil.copytree(EXAMPLE, cls.site, copy_function=shutil.copyfile)
        cls.site.chmod(0o700)
        (folder / "late.txt").write_text(LATE_JOB)
        cls.fairbill("ingest", *sorted(cls.site.glob("dumps/*")))
        cls.fairbill("close", "--period", "2026-10")
        cls.fairbill("ingest", folder / "late.txt")
        cls.fairbill("report", "--period", PERIOD, "--out", cls.out, "--html")
        cls.fairbill("send", "--period", PERIOD, "--dry-run", "--out", folder)
        cls.usage, cls.shares, cls.charges = map(cls.answer, ("usage", "shares", "charges"))
        assert len(cls.usage) == len(cls.charges) == 8

    @classmethod
    def fairbill(cls, command: str, *words: str | Path) -> str:
        return run(FAIRBILL, command, "--site", cls.site, *words)

    @classmethod
    def answer(cls, command: str) -> dict[str, Row]:
        text = cls.fairbill(command, "--period", PERIOD, "--format", "json")
        return {row["lab"]: row for row in json.loads(text, parse_float=Decimal)}

    def total(self, column: str) -> Decimal:
        return sum((row[column] for row in self.charges.values()), Decimal(0))

    def pages(self, lab: str) -> list[str]:
        return [prose(self.out / f"labs/{lab}.pdf"),
                html_prose((self.out / f"labs/{lab}.html").read_text(encoding="utf-8"))]

    def mails(self, lab: str) -> list[str]:
        path = min(self.out.parent.glob(f"mail/lab+{lab}+*.eml"))
        message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        assert isinstance(message, EmailMessage)
        plain, html = message.get_body(("plain",)), message.get_body(("html",))
        assert isinstance(plain, EmailMessage) and isinstance(html, EmailMessage)
        return [" ".join(plain.get_content().split()), html_prose(html.get_content())]

    def section(self, lab: str, name: str) -> dict[str, Row]:
        return {row["name"]: row for row in csv_rows(self.out / f"labs/{lab}.csv")
                if row["section"] == name}

    def test_pages_and_mail_give_the_same_answers_in_the_same_order(self) -> None:
        for lab, usage in self.usage.items():
            (whole,) = self.section(lab, "lab").values()
            charge, idle = self.charges[lab], Decimal(whole["idle_billing_hours"] or 0)
            listed = Decimal(whole["usage_list"])
            left = [f"{hours(Decimal(row['billing_hours']))} billing hours are left"
                    for name, row in self.section(lab, "hours_budget").items()
                    if name == "left" and Decimal(row["billing_hours"]) > 0]
            figures = [f"USD {printed(charge['net'], 2)}" if charge["net"] else "nothing to pay",
                       *([printed(listed, 2)] if listed != charge["net"] else []), *left,
                       f"score was {printed(self.shares[lab]['score'], 2)}",
                       *([f"{hours(idle)} billing hours"] if idle else [])]
            (year,) = self.section(lab, "year_to_date").values()
            for text in self.pages(lab) + self.mails(lab):
                self.assertRegex(text, ".*".join(map(re.escape, figures)))
                for kind, name in (("billing", "billing"), ("gpu", "GPU"), ("cpu", "core")):
                    if usage[f"{kind}_hours"]:
                        self.assertIn(f"{hours(usage[kind + '_hours'])} {name} hours", text)
                self.assertIn(printed(Decimal(year["amount"]), 2), text)
                self.assertIn(charge["fund"].split(", ")[0] if charge["net"] else "", text)

    def test_members_money_and_idle_hours(self) -> None:
        charges, efficiency = (
            {(row["lab"], row["user"]): row for row in json.loads(self.fairbill(
                command, "--period", PERIOD, "--by", "lab,user", "--format", "json"),
                parse_float=Decimal)} for command in ("charges", "efficiency"))
        for lab in self.usage:
            pages = self.pages(lab)
            for user, row in self.section(lab, "member").items():
                charge = charges[lab, user]
                self.assertEqual([Decimal(row["usage_list"]), Decimal(row["usage_net"])],
                                 [charge["list"], charge["net"]])
                # Only `efficiency` counts suspended time, which is rounded to a cent in charges.
                gap = ((efficiency[lab, user]["idle_billing_hours"] or 0)
                       - Decimal(row["idle_billing_hours"] or 0))
                self.assertTrue(0 <= gap * PRICE <= abs(charge["suspended"]) + CENT, (user, gap))
                for text in pages:
                    self.assertRegex(text, rf"{user}\)? [\d,.<% ]+ {printed(charge['list'], 2)} ")
            (whole,) = self.section(lab, "lab").values()
            for key in ("member", "partition"):
                parts = self.section(lab, key).values()
                self.assertEqual(sum(Decimal(row["usage_net"]) for row in parts),
                                 Decimal(whole["usage_net"]))
        self.assertIn("Priya Raman (u001)", self.pages("lab_ml")[0])

    def test_partitions_cost_what_charges_says(self) -> None:
        text = self.fairbill("charges", "--period", PERIOD, "--by", "lab,partition",
                             "--format", "json")
        for charge in json.loads(text, parse_float=Decimal):
            if charge["partition"] != "(adjustments)":
                row = self.section(charge["lab"], "partition")[charge["partition"]]
                self.assertEqual([Decimal(row["usage_list"]), Decimal(row["usage_net"])],
                                 [charge["list"], charge["net"]])

    def test_each_change_adds_up_as_printed(self) -> None:
        for lab, usage in self.usage.items():
            found = re.search(r"from ([\d,.]+) billing hours in October\. (.*?) same weights",
                              prose(self.out / f"labs/{lab}.pdf"))
            assert found, lab
            total = number(found[1]) + sum(
                number(part) if verb == "added" else -number(part)
                for verb, part in re.findall(r"(added|took off) ([\d,.]*\d)", found[2]))
            self.assertEqual(total, number(hours(usage["billing_hours"])), lab)

    def test_each_worked_run_can_be_checked_by_hand(self) -> None:
        for lab in self.usage:
            found = re.search(r"= (\S+) for (\S+) seconds[^:]*: (\S+) billing hours",
                              prose(self.out / f"labs/{lab}.pdf"))
            assert found, lab
            self.assertEqual(printed(number(found[1]) * number(found[2]) / 3600, 2), found[3])

    def test_lab_csv_files(self) -> None:
        for lab, usage in self.usage.items():
            rows = csv_rows(self.out / f"labs/{lab}.csv")
            for column, figure in (usage | self.shares[lab]).items():
                if column in rows[0] and column != "lab":
                    self.assertEqual(Decimal(rows[0][column]), figure, (lab, column))
            for column in ("list", "subsidy", "net"):
                self.assertEqual(sum(Decimal(row[column] or 0) for row in rows),
                                 self.charges[lab][column])

    def test_an_idle_lab_is_mailed_no_chart_or_charge(self) -> None:
        text = min(self.out.parent.glob("mail/lab+lab_idle+*.eml")).read_text()
        self.assertIn("ran no jobs", text)
        self.assertNotRegex(text, "image/png|The charge")

    def test_a_what_if_claims_no_charge(self) -> None:
        out = self.out.parent / "what-if"
        self.fairbill("report", "--period", "2026-10", "--policy", "old", "--out", out)
        self.assertIn("Net charges would be", prose(out / "finance.pdf"))
        self.assertIn("The charge would be", prose(out / "labs/lab_ml.pdf"))

    def test_a_quarter_does_not_add_its_own_late_jobs_twice(self) -> None:
        lab, out = "lab_quantum_materials", self.out.parent / "quarter"
        self.assertIn("add 1,632 billing hours to this bill", prose(self.out / f"labs/{lab}.pdf"))
        self.fairbill("report", "--period", "2026-10..2026-11", "--lab", lab, "--out", out)
        self.assertNotIn("to this bill", prose(out / f"labs/{lab}.pdf"))

    def test_what_is_drawn_after_closing_says_that_it_can_differ(self) -> None:
        out, caution = self.out.parent / "closed", "can differ from what was issued"
        self.fairbill("report", "--period", "2026-10", "--out", out)
        self.fairbill("compare", "old", "current", "--period", "2026-10", "--pdf", out / "now.pdf")
        self.fairbill("report", "--period", "2026-Q4", "--out", out / "quarter")
        for name in ("comparison.pdf", "overview.pdf", "finance.pdf", "labs/lab_ml.pdf"):
            self.assertNotIn(caution, prose(out / name) + prose(self.out / name))
            self.assertIn(caution, prose(out / "quarter" / name))
        self.assertIn("5,191,082", prose(out / "comparison.pdf"))
        self.assertRegex(prose(out / "now.pdf"), f"{5_191_082 + 48 * 34:,}.*{caution}")

    def test_overview_and_comparison(self) -> None:
        overview, comparison = prose(self.out / "overview.pdf"), prose(self.out / "comparison.pdf")
        for lab, usage in self.usage.items():
            billing = printed(usage["billing_hours"], 0)
            self.assertRegex(overview, rf"{lab} \D+ {printed(usage['gpu_hours'], 0)} {billing} ")
            self.assertRegex(comparison, rf"{lab} [\d,]+ {billing} ")

    def test_finance_totals_are_sums_of_printed_lines(self) -> None:
        text = prose(self.out / "finance.pdf")
        totals = [self.total(column) for column in ("billing_hours", "list", "net")]
        totals.insert(2, self.total("list") - self.total("net"))
        self.assertGreater(self.total("subsidy") * self.total("net_adjustments"), 0)
        for key in ("department", "fund", "lab"):
            table = text[text.index(f"Charges by {key}"):]
            lines = []
            for line in re.finditer(rf"(Total (?:\d+ )?)?((?:-?{AMOUNT} ){{4}})", table):
                lines.append([number(cell) for cell in line[2].split()])
                if line[1]:
                    break
            self.assertEqual(lines.pop(), totals)
            self.assertEqual([sum(column) for column in zip(*lines)], totals)
        journal = csv_rows(self.out / "journal.csv")
        self.assertEqual(sum(Decimal(row["net"]) for row in journal), self.total("net"))

    def test_workbook(self) -> None:
        if not (self.out / "finance.xlsx").exists():
            self.skipTest("built without libxlsxwriter")
        header, *rows, total = first_sheet(self.out / "finance.xlsx")
        net = header.index("Net, USD") - len(header)
        self.assertEqual({row[0]: round(Decimal(row[net]), 6) for row in rows},
                         {lab: row["net"] for lab, row in self.charges.items()})
        self.assertEqual(round(Decimal(total[net]), 6), self.total("net"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
