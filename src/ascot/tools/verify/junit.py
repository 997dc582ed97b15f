"""The results in JUnit's XML, which CI systems show: one test for each operator and back end."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ascot.tools.verify.outcome import Outcome


def _text(text: str) -> str:
    """XML cannot hold control characters, not even escaped."""
    return "".join(
        c if c.isprintable() or c in "\n\t" else "\N{REPLACEMENT CHARACTER}" for c in text
    )


def junit_xml(outcomes: Sequence[Outcome], broken: Mapping[str, str]) -> str:
    """A status other than `passed` or `failed` is an error: the operator could not be checked."""
    suite = Element("testsuite", name="ascot verify")
    for outcome in outcomes:
        test = SubElement(
            suite,
            "testcase",
            classname=_text(outcome.path or outcome.operator),
            name=_text(f"{outcome.title} on {outcome.backend}"),
            time=f"{outcome.seconds:.3f}",
        )
        if outcome.failures:
            tag = "failure" if outcome.status == "failed" else "error"
            first = outcome.failures[0]
            message = first.fault if tag == "failure" else first.problem[0]
            lines = [line for failure, _ in outcome.faults for line in (*failure.lines(), "")]
            element = SubElement(test, tag, type=outcome.status, message=_text(message))
            element.text = _text("\n".join(lines))
        summary = f"{outcome.cases} cases ran. Values were checked by {outcome.values}."
        SubElement(test, "system-out").text = _text("\n".join([summary, *outcome.notes]))
    for name, reason in broken.items():
        test = SubElement(suite, "testcase", classname=_text(name), name=_text(name))
        SubElement(test, "error", type="broken", message=_text(reason))
    counts = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    suite.attrib |= {key: str(len(suite.findall(path))) for key, path in counts.items()}
    root = Element("testsuites", suite.attrib)
    root.append(suite)
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=True) + "\n"
