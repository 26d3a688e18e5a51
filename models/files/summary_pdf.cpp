#include "models/core/text.h"
#include "models/files/pdf_page.h"
#include "models/files/print_colors.h"
#include "models/files/review_summary.h"
#include "models/items/table_row.h"

namespace chargeonce {
namespace {

constexpr double marginPoints = 44;
constexpr double inset = 6;
constexpr double rowHeight = 15.5;
constexpr qsizetype mostSentences = 10;
constexpr qsizetype longestSentence = 700;

constexpr PdfType titleType{17, paper::ink, true};
constexpr PdfType verdictType{10.5, paper::ink, true};
constexpr PdfType sectionType{9.5, paper::accent, true};
constexpr PdfType bodyType{8.5, paper::ink};
constexpr PdfType totalType{8.5, paper::ink, true};
constexpr PdfType quietType{8, paper::muted};

QString printed(const FileValue& value) {
    if (const auto* money = std::get_if<Money>(&value)) {
        return toText(*money);
    }
    if (const auto* count = std::get_if<std::int64_t>(&value)) {
        return groupedText(*count);
    }
    const auto* text = std::get_if<QString>(&value);
    return text != nullptr ? *text : QString();
}

class SummaryLayout {
public:
    SummaryLayout(const ReviewSummary& summary, double scale)
        : m_summary(summary), m_page(summary.title, scale),
          m_area(QPointF(marginPoints, marginPoints) / scale,
                 (PdfPage::a4 - 2 * QSizeF(marginPoints, marginPoints)) / scale),
          m_y(m_area.top()) {}

    /// Empty if it does not fit at this scale.
    std::optional<QByteArray> draw() {
        if (!placeColumns()) {
            return std::nullopt;
        }
        drawHead();
        for (const SummarySection& section : m_summary.sections) {
            drawSection(section);
        }
        if (m_y > m_area.bottom()) {
            return std::nullopt;
        }
        drawRightAligned(m_area.right(), m_area.bottom() + 18, "Made with ChargeOnce", {7, paper::muted});
        return m_page.finish();
    }

private:
    bool placeColumns() {
        std::vector<double> widths(m_summary.columns.size(), 30);
        for (const SummarySection& section : m_summary.sections) {
            widths.front() = std::max(widths.front(), m_page.widthOf(section.title, sectionType));
            for (const SummaryLine& line : section.lines) {
                for (std::size_t at = 0; at < line.cells.size(); ++at) {
                    widths.at(at) =
                        std::max(widths.at(at), m_page.widthOf(printed(line.cells[at]), totalType));
                }
            }
        }
        m_rightEdges.resize(widths.size());
        double edge = m_area.right() - inset;
        for (std::size_t at = widths.size() - 1; at > 0; --at) {
            m_rightEdges[at] = edge;
            edge -= widths[at] + 16;
        }
        return edge >= m_area.left() + inset + widths.front();
    }

    void drawRightAligned(double edge, double baseline, const QString& text, const PdfType& type) {
        m_page.drawText({edge - m_page.widthOf(text, type), baseline}, text, type);
    }

    QStringList linesOf(const QString& text, const PdfType& type, double indent) const {
        const QString shown = text.size() > longestSentence ? text.left(longestSentence) + u'…' : text;
        return m_page.wrap(shown, type, m_area.width() - 2 * indent);
    }

    void drawParagraph(const QString& text, const PdfType& type, double indent) {
        for (const QString& line : linesOf(text, type, indent)) {
            m_y += type.size * 1.4;
            m_page.drawText({m_area.left() + indent, m_y}, line, type);
        }
    }

    void drawRule(double thickness, std::int32_t color) {
        m_page.drawBox({m_area.left(), m_y - thickness, m_area.width(), thickness}, color);
    }

    void drawHead() {
        m_y -= titleType.size / 2;
        drawParagraph(m_summary.title, titleType, 0);
        m_y += 6;
        drawParagraph(m_summary.subtitle, {bodyType.size, paper::muted}, 0);
        m_y += 14;
        const auto lines = static_cast<double>(linesOf(m_summary.verdict, verdictType, 14).size());
        const double height = lines * verdictType.size * 1.4 + 18;
        m_page.drawBox({m_area.left(), m_y, m_area.width(), height}, paper::wash);
        m_page.drawBox({m_area.left(), m_y, 3, height}, paper::accent);
        m_y += 5.5;
        drawParagraph(m_summary.verdict, verdictType, 14);
        m_y += 12.5;
    }

    void drawSection(const SummarySection& section) {
        m_y += 24;
        m_page.drawText({m_area.left() + inset, m_y}, section.title, sectionType);
        for (std::size_t at = 1; at < m_rightEdges.size() && !section.lines.empty(); ++at) {
            drawRightAligned(m_rightEdges[at], m_y, m_summary.columns[at].title, quietType);
        }
        m_y += 6;
        drawRule(0.8, paper::accent);
        for (const SummaryLine& line : section.lines) {
            const PdfType& type = line.isTotal ? totalType : bodyType;
            if (line.isTotal) {
                m_page.drawBox({m_area.left(), m_y, m_area.width(), rowHeight}, paper::wash);
            }
            m_y += rowHeight;
            m_page.drawText({m_area.left() + inset, m_y - 4.8}, printed(line.cells.front()), type);
            for (std::size_t at = 1; at < line.cells.size(); ++at) {
                drawRightAligned(m_rightEdges[at], m_y - 4.8, printed(line.cells[at]), type);
            }
            drawRule(0.4, paper::rule);
        }
        QStringList sentences = section.sentences.mid(0, mostSentences);
        if (section.sentences.size() > mostSentences) {
            sentences.append(fill("The workbook lists %1 more.", section.sentences.size() - mostSentences));
        }
        for (const QString& sentence : sentences) {
            m_y += 1.5;
            drawParagraph(sentence, section.lines.empty() ? bodyType : quietType, inset);
        }
    }

    const ReviewSummary& m_summary;
    PdfPage m_page;
    QRectF m_area;
    double m_y;
    std::vector<double> m_rightEdges;
};

} // namespace

QByteArray summaryPdf(const ReviewSummary& summary) {
    for (double scale = 1;; scale *= 0.96) {
        if (const auto bytes = SummaryLayout(summary, scale).draw()) {
            return *bytes;
        }
    }
}

} // namespace chargeonce
