"""The formats that CI systems show: JUnit XML, SARIF and Markdown. They hold errors and warnings."""

import json
import os
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from seoaudit import __version__
from seoaudit.analysis.gate import Verdict, score_shortfall, verdicts
from seoaudit.build import file_for
from seoaudit.export.atomic import replacing, writing
from seoaudit.export.files import Audit
from seoaudit.export.text import clip, count, markdown_text, xml_text
from seoaudit.model import Severity
from seoaudit.text import digest

_LISTED = 50  # findings in a JUnit case
_FIXES = 20
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def _line(verdict: Verdict) -> str:
    return clip(" ".join(filter(None, (verdict.url, verdict.target and f"-> {verdict.target}", verdict.detail))), 1000)


def write_junit(audit: Audit) -> list[str]:
    """A case for each rule. It fails on what `fail_on` fails on, by default errors."""
    run, summary, rules = audit.run, audit.summary, audit.runner.rules
    totals, lines = Counter[str](), defaultdict(list)
    for verdict in verdicts(run, Severity(run.options.fail_on or "error")):
        if not verdict.accepted:
            totals[verdict.rule] += 1
            if totals[verdict.rule] <= _LISTED:
                lines[verdict.rule].append(_line(verdict))
    suite = ElementTree.Element("testsuite", name=xml_text(f"seoaudit {summary['project']}"))

    def case(name: str, category: str, outcome: str | None = None, message: str = "", text: str = "") -> None:
        element = ElementTree.SubElement(suite, "testcase", classname=xml_text(category), name=xml_text(name))
        if outcome:
            kind = {} if outcome == "skipped" else {"type": xml_text(name)}  # some schemas require it
            ElementTree.SubElement(element, outcome, kind, message=xml_text(message)).text = xml_text(text)

    unjudged = (
        "no rules were run"
        if not summary["audited"]
        else summary["state"] != "finished" and f"the run is {summary['state']}"
    )
    for name in sorted({*audit.runner.profile().rules, *totals, *summary["errored"], *summary["withheld"]}):
        rule = rules.get(name)
        category = rule.category if rule else "custom"
        if name in totals:
            more = [f"and {totals[name] - _LISTED:,} more"] if totals[name] > _LISTED else []
            text = "\n".join([*lines[name], *more, *([f"Fix: {rule.fix}"] if rule else [])])
            case(name, category, "failure", f"{rule.title if rule else name}: {count(totals[name], 'finding')}", text)
        elif name in summary["errored"]:
            case(name, category, "error", summary["errored"][name]["message"])
        elif why := summary["withheld"].get(name) or unjudged:
            case(name, category, "skipped", why)
        else:
            case(name, category)
    if (least := run.options.min_score) is not None:
        shortfall = score_shortfall(summary["score"], least)
        case("min-score", "gate", "skipped" if unjudged else shortfall and "failure", unjudged or shortfall or "")
    tally = Counter(outcome.tag for element in suite for outcome in element)
    counts = {"tests": len(suite), "failures": tally["failure"], "errors": tally["error"], "skipped": tally["skipped"]}
    suite.attrib |= {name: str(number) for name, number in counts.items()}
    (root := ElementTree.Element("testsuites")).append(suite)
    with replacing(audit.folder / "junit.xml") as draft:
        ElementTree.ElementTree(root).write(draft, "utf-8", xml_declaration=True)
    return ["junit.xml"]


def write_sarif(audit: Audit) -> list[str]:
    """https://docs.oasis-open.org/sarif/sarif/v2.1.0/"""
    titles = {issue["rule"]: issue["title"] for issue in audit.summary["issues"] if issue["severity"] != "notice"}
    described: list[dict[str, Any]] = []
    for name, title in titles.items():
        described.append({"id": name, "shortDescription": {"text": title}})
        if (rule := audit.runner.rules.get(name)) and rule.why:
            described[-1] |= {"fullDescription": {"text": rule.why}, "help": {"text": rule.fix}}
    tool = {"driver": {"name": "seoaudit", "version": __version__, "rules": described}}
    with writing(audit.folder / "audit.sarif") as stream:
        stream.write(f'{{"$schema": "{_SARIF_SCHEMA}", "version": "2.1.0",\n')
        stream.write(f'"runs": [{{"tool": {json.dumps(tool)}, "results": [')
        for number, verdict in enumerate(verdicts(audit.run)):
            # In a message, brackets make a link and braces a placeholder.
            text = f"{titles[verdict.rule]}: {_line(verdict)}".translate(_SARIF_ESCAPES)
            place = {"artifactLocation": {"uri": _location(audit, verdict.url)}, "region": {"startLine": 1}}
            result = {
                "ruleId": verdict.rule,
                "level": verdict.severity.value,
                "message": {"text": text},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"finding/v1": f"{digest(' '.join(verdict.identity)) + 2**63:016x}"},
                "suppressions": [{"kind": "external", "status": "accepted"}] if verdict.accepted else [],
            }
            stream.write(f"{',' if number else ''}\n{json.dumps(result)}")
        stream.write("\n]}]}\n")
    return ["audit.sarif"]


_SARIF_ESCAPES = str.maketrans({"[": r"\[", "]": r"\]", "\\": "\\\\", "{": "{{", "}": "}}"})


def _location(audit: Audit, url: str) -> str:
    """A build's own file, where there is one. Else host/path, since GitHub refuses a whole file for one web URL."""
    options = audit.run.options
    if options.build and options.site_url and (file := file_for(Path(options.build), options.site_url, url)):
        return quote(Path(os.path.relpath(file)).as_posix())
    return quote(url.partition("://")[2], safe="%/")


def write_markdown(audit: Audit) -> list[str]:
    summary = audit.summary
    score = "" if summary["score"] is None else f"**Score {summary['score']} of 100.** "
    found = ", ".join(count(number, severity) for severity, number in summary["findings"].items())
    lines = [f"## SEO audit of {markdown_text(summary['project'])}", ""]
    lines += [f"{score}{count(summary['pages'], 'page')}: {found if summary['audited'] else 'no rules were run'}.", ""]
    if not summary["complete"]:
        lines += [f"The crawl is not complete ({', '.join(summary['limits']) or summary['state']}).", ""]
    if gate := summary.get("gate"):
        lines += ["**Gate passed.**" if gate["passed"] else f"**Gate failed:** {'; '.join(gate['failures'])}.", ""]
        lines += [*(f"- {markdown_text(finding)}" for finding in gate["first"]), ""] if gate["first"] else []
    if fixes := summary.get("fixes"):
        lines += ["| Severity | Fix first | Where |", "|---|---|---|"]
        for fix in fixes[:_FIXES]:
            title = fix["title"].replace("|", r"\|").replace("<", "&lt;")
            lines.append(f"| {fix['severity']} | {title} `{fix['rule']}` | {markdown_text(clip(fix['where'], 200))} |")
    with writing(audit.folder / "summary.md") as stream:
        stream.write("\n".join(lines) + "\n")
    return ["summary.md"]
