#pragma once

#include <QStringList>

#include <chrono>
#include <vector>

namespace chargeonce::cli {

/// Text from a shop or from Paystack must not move the cursor, start a line or turn one around.
QString neutralised(const QString& text);

/// What a command prints for people. Everything put into it is neutralised.
class Printout {
public:
    enum class Align { Left, Right };
    struct Heading {
        QString title;
        Align align = Align::Left;
    };

    /// Both leave out empty text.
    void line(const QString& text, int indent = 0);
    void list(const QString& title, const QStringList& items);
    /// Prints nothing without rows, and no heading row if the first title is empty.
    void table(const std::vector<Heading>& headings, std::vector<QStringList> rows, int indent = 0);
    /// One blank line, if anything follows.
    void gap() { m_hasGap = !m_text.isEmpty(); }

    const QString& text() const { return m_text; }

private:
    QString m_text;
    bool m_hasGap = false;
};

/// Shows long work on standard error: in place on a terminal, else as a line every few seconds.
class ProgressLine {
public:
    ProgressLine() = default;
    ~ProgressLine();
    Q_DISABLE_COPY_MOVE(ProgressLine)

    void show(const QString& activity);

private:
    std::chrono::steady_clock::time_point m_nextAt =
        std::chrono::steady_clock::now() + std::chrono::seconds(1);
    bool m_needsErasing = false;
};

/// Throws a failure if standard output cannot take the text.
void printOutput(const QByteArray& utf8);
void printError(const QString& message);

} // namespace chargeonce::cli
