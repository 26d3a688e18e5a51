#include "models/checks/junit.h"

#include <QRegularExpression>
#include <QXmlStreamWriter>

namespace chargeonce {
namespace {

struct TestCase {
    QString name;
    QString verdict; ///< The element that holds it; empty for a pass.
    QString type;
    QString message;
    QString detail;
};

/// XML has no way to write most control characters, and a reference may hold any.
QString xmlText(QString text) {
    static const QRegularExpression forbidden(R"([\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}])");
    return text.replace(forbidden, QString(QChar::ReplacementCharacter));
}

std::vector<TestCase> casesOf(const CheckReport& report) {
    const bool isUndecided = report.outcome() == CheckOutcome::NotChecked && !report.failure;
    std::vector<TestCase> cases;
    for (const CheckStep& step : report.steps) {
        if (step.flaw) {
            cases.push_back({step.title, "failure", step.flaw->code, step.flaw->name,
                             fill("%1\nHarm: %2\nFix: %3", step.observed, step.flaw->harm, step.flaw->fix)});
        } else if (step.outcome == CheckOutcome::Passed) {
            cases.push_back({.name = step.title, .detail = step.observed});
        } else {
            cases.push_back({.name = step.title,
                             .verdict = isUndecided && !step.isOptional ? "error" : "skipped",
                             .message = "Not checked. " + step.observed});
        }
    }
    if (report.failure) {
        cases.push_back(
            {.name = "The check runs to its end", .verdict = "error", .message = report.failure->message()});
    }
    return cases;
}

void writeCase(QXmlStreamWriter& xml, const QString& suite, const TestCase& test) {
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", suite);
    xml.writeAttribute("name", test.name);
    xml.writeStartElement(test.verdict.isEmpty() ? "system-out" : test.verdict);
    if (!test.type.isEmpty()) {
        xml.writeAttribute("type", test.type);
    }
    if (!test.message.isEmpty()) {
        xml.writeAttribute("message", xmlText(test.message));
    }
    xml.writeCharacters(xmlText(test.detail));
    xml.writeEndElement();
    xml.writeEndElement();
}

} // namespace

QByteArray junitXml(const CheckReport& report) {
    const std::vector<TestCase> cases = casesOf(report);
    const auto countOf = [&](const QString& verdict) {
        return toText(std::ranges::count(cases, verdict, &TestCase::verdict));
    };
    const QString suite = "chargeonce.check." + codeOf(report.kind);
    QByteArray bytes;
    QXmlStreamWriter xml(&bytes);
    xml.setAutoFormatting(true);
    xml.writeStartDocument();
    xml.writeStartElement("testsuites");
    xml.writeStartElement("testsuite");
    xml.writeAttribute("name", suite);
    xml.writeAttribute("tests", toText(cases.size()));
    xml.writeAttribute("failures", countOf("failure"));
    xml.writeAttribute("errors", countOf("error"));
    xml.writeAttribute("skipped", countOf("skipped"));
    xml.writeAttribute("timestamp", isoText(report.startedAt).section('.', 0, 0));
    xml.writeAttribute("time", QString::number(std::chrono::duration<double>(report.took).count(), 'f', 3));
    xml.writeStartElement("properties");
    xml.writeEmptyElement("property");
    xml.writeAttribute("name", "target");
    xml.writeAttribute("value", xmlText(report.target));
    xml.writeEndElement();
    for (const TestCase& test : cases) {
        writeCase(xml, suite, test);
    }
    xml.writeEndDocument();
    return bytes;
}

} // namespace chargeonce
