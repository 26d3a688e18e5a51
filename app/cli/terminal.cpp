#include "app/cli/terminal.h"

#include "models/core/failure.h"
#include "models/core/platform_process.h"

#include <QRegularExpression>

#include <cstdio>

namespace chargeonce::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto eraseLine = "\r\x1b[K";
/// One long cell pushes only its own row out of line.
constexpr qsizetype widestColumn = 48;

} // namespace

QString neutralised(const QString& text) {
    if (std::ranges::all_of(text, [](QChar letter) { return letter >= u' ' && letter <= u'~'; })) {
        return text;
    }
    static const QRegularExpression breaks(R"([\t\n\r\x{2028}\x{2029}]+)");
    static const QRegularExpression controls(
        R"([\p{Cc}\x{061C}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2066}-\x{2069}])");
    return QString(text).replace(breaks, " ").replace(controls, QChar(QChar::ReplacementCharacter));
}

void Printout::line(const QString& text, int indent) {
    if (text.isEmpty()) {
        return;
    }
    if (std::exchange(m_hasGap, false)) {
        m_text += '\n';
    }
    m_text += QString(indent, ' ') + neutralised(text) + '\n';
}

void Printout::list(const QString& title, const QStringList& items) {
    if (items.isEmpty()) {
        return;
    }
    gap();
    line(title);
    for (const QString& item : items) {
        line("- " + item, 2);
    }
    gap();
}

void Printout::table(const std::vector<Heading>& headings, std::vector<QStringList> rows, int indent) {
    if (rows.empty()) {
        return;
    }
    if (!headings.front().title.isEmpty()) {
        QStringList& titles = *rows.emplace(rows.begin());
        std::ranges::transform(headings, std::back_inserter(titles), &Heading::title);
    }
    QList<qsizetype> widths(std::ssize(headings));
    for (const QStringList& row : rows) {
        for (qsizetype column = 0; column < row.size(); ++column) {
            widths[column] = std::clamp(row[column].size(), widths[column], widestColumn);
        }
    }
    gap();
    for (QStringList& row : rows) {
        while (row.size() > 1 && row.last().isEmpty()) {
            row.removeLast();
        }
        for (qsizetype column = 0; column < row.size(); ++column) {
            if (headings[column].align == Align::Right) {
                row[column] = row[column].rightJustified(widths[column]);
            } else if (column + 1 < row.size()) {
                row[column] = row[column].leftJustified(widths[column]);
            }
        }
        line(row.join("  "), indent);
    }
    gap();
}

ProgressLine::~ProgressLine() {
    if (m_needsErasing) {
        std::fputs(eraseLine, stderr);
    }
}

void ProgressLine::show(const QString& activity) {
    const auto now = std::chrono::steady_clock::now();
    if (now < m_nextAt) {
        return;
    }
    m_needsErasing = platform::errorsGoToTerminal();
    m_nextAt = now + (m_needsErasing ? 100ms : 5000ms);
    const QByteArray text = neutralised(activity).toUtf8();
    std::fputs(m_needsErasing ? QByteArray(eraseLine + text) : QByteArray(text + '\n'), stderr);
}

void printOutput(const QByteArray& utf8) {
    if (std::fputs(utf8.constData(), stdout) == EOF || std::fflush(stdout) != 0) {
        throw Failure(FailureKind::Invalid, fill("The output could not be written (%1). Check where it is "
                                                 "redirected to.",
                                                 qt_error_string()));
    }
}

void printError(const QString& message) {
    std::fputs(fill("chargeonce-cli: %1\n", neutralised(message)).toUtf8().constData(), stderr);
}

} // namespace chargeonce::cli
