#pragma once

#include <QRectF>
#include <QStringList>

#include <memory>

namespace chargeonce {

struct PdfType {
    double size = 9;
    std::int32_t color = 0;
    bool isBold = false;
};

/// A one-page A4 document with its fonts embedded. Lengths run from the top left corner, and are in points
/// when `scale` is 1.
class PdfPage {
public:
    PdfPage(const QString& title, double scale);
    ~PdfPage();
    Q_DISABLE_COPY_MOVE(PdfPage)

    static constexpr QSizeF a4{595.28, 841.89};

    double widthOf(const QString& text, const PdfType& type) const;
    QStringList wrap(const QString& text, const PdfType& type, double width) const;
    void drawText(QPointF baseline, const QString& text, const PdfType& type);
    void drawBox(const QRectF& box, std::int32_t color);
    QByteArray finish();

private:
    struct Document;

    void setFill(std::int32_t color);

    std::unique_ptr<Document> m_document;
};

} // namespace chargeonce
