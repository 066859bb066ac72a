"""A report as JUnit XML, with a test case for each check."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from opwright._reports.stored import Table, title_of
from opwright._reports.text import printable

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}


def render(report: Table) -> str:
    counts = report["counts"]
    totals = {
        "name": printable(report["name"]),
        "tests": str(len(report["checks"])),
        "failures": str(counts["failed"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": f"{sum(entry['seconds'] for entry in report['checks']):.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals)
    properties = SubElement(suite, "properties")
    for name in "opwright", "seed", "device", "simulated", "compiler", "instruction_set":
        if report[name] is not None:
            SubElement(properties, "property", name=name, value=printable(str(report[name])))
    for entry in report["checks"]:
        name, time = printable(title_of(entry)), f"{entry['seconds']:.3f}"
        case = SubElement(suite, "testcase", classname=totals["name"], name=name, time=time)
        message = printable(entry["message"])
        if entry["status"] == "passed":
            SubElement(case, "system-out").text = message
        else:
            faults = ", ".join(finding["fault"] for finding in entry["findings"])
            SubElement(case, _TAGS[entry["status"]], message=faults or message).text = message
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, "unicode") + "\n"
