#include "models/files/pdf_page.h"

#include "models/core/failure.h"

#include <QFile>
#include <QRegularExpression>

#include <hpdf.h>

namespace chargeonce {
namespace {

/// libharu draws only the first 65,536 characters of Unicode, and places no accents itself.
QByteArray drawable(const QString& text) {
    static const QRegularExpression beyond(R"([\x{10000}-\x{10FFFF}])");
    static const QRegularExpression unprintable(R"(\p{C})");
    return text.normalized(QString::NormalizationForm_C)
        .replace(beyond, QChar(QChar::ReplacementCharacter))
        .replace(unprintable, " ")
        .toUtf8();
}

HPDF_REAL real(double length) {
    return static_cast<HPDF_REAL>(length);
}

} // namespace

struct PdfPage::Document {
    std::unique_ptr<std::remove_pointer_t<HPDF_Doc>, decltype(&HPDF_Free)> file{HPDF_New(nullptr, nullptr),
                                                                                HPDF_Free};
    HPDF_Page page = nullptr;
    HPDF_Font regular = nullptr;
    HPDF_Font bold = nullptr;

    HPDF_Font load(const QString& name) const {
        const QString path = CHARGEONCE_PDF_FONTS "/" + name;
        const char* loaded =
            HPDF_LoadTTFontFromFile(file.get(), QFile::encodeName(path).constData(), HPDF_TRUE);
        if (loaded == nullptr) {
            throw Failure(FailureKind::Invalid,
                          fill("A PDF needs the font %1. Install the package fonts-dejavu-core.", path));
        }
        return HPDF_GetFont(file.get(), loaded, "UTF-8");
    }

    void use(const PdfType& type) const {
        HPDF_Page_SetFontAndSize(page, type.isBold ? bold : regular, real(type.size));
    }
};

PdfPage::PdfPage(const QString& title, double scale) : m_document(std::make_unique<Document>()) {
    HPDF_Doc file = m_document->file.get();
    HPDF_UseUTFEncodings(file);
    HPDF_SetCompressionMode(file, HPDF_COMP_ALL);
    HPDF_SetInfoAttr(file, HPDF_INFO_CREATOR, "ChargeOnce");
    HPDF_SetCurrentEncoder(file, "UTF-8");
    HPDF_SetInfoAttr(file, HPDF_INFO_TITLE, drawable(title).constData());
    m_document->regular = m_document->load("DejaVuSans.ttf");
    m_document->bold = m_document->load("DejaVuSans-Bold.ttf");
    m_document->page = HPDF_AddPage(file);
    HPDF_Page_SetSize(m_document->page, HPDF_PAGE_SIZE_A4, HPDF_PAGE_PORTRAIT);
    HPDF_Page_Concat(m_document->page, real(scale), 0, 0, real(scale), 0, real(a4.height()));
}

PdfPage::~PdfPage() = default;

double PdfPage::widthOf(const QString& text, const PdfType& type) const {
    int thousandths = 0;
    for (const QChar letter : QString::fromUtf8(drawable(text))) {
        thousandths +=
            HPDF_Font_GetUnicodeWidth(type.isBold ? m_document->bold : m_document->regular, letter.unicode());
    }
    return thousandths * type.size / 1000;
}

QStringList PdfPage::wrap(const QString& text, const PdfType& type, double width) const {
    QStringList lines;
    for (QString rest = text.simplified(); !rest.isEmpty();) {
        qsizetype end = 0;
        for (double used = 0; end < rest.size() && (used += widthOf(rest.at(end), type)) <= width;) {
            ++end;
        }
        if (const qsizetype space = rest.lastIndexOf(u' ', end); end < rest.size() && space > 0) {
            end = space;
        }
        end = std::max<qsizetype>(end, 1);
        lines.append(rest.left(end));
        rest = rest.mid(end).trimmed();
    }
    return lines;
}

void PdfPage::setFill(std::int32_t color) {
    const auto part = [color](int shift) { return real(((color >> shift) & 0xff) / 255.0); };
    HPDF_Page_SetRGBFill(m_document->page, part(16), part(8), part(0));
}

void PdfPage::drawText(QPointF baseline, const QString& text, const PdfType& type) {
    setFill(type.color);
    m_document->use(type);
    HPDF_Page_BeginText(m_document->page);
    HPDF_Page_TextOut(m_document->page, real(baseline.x()), real(-baseline.y()), drawable(text).constData());
    HPDF_Page_EndText(m_document->page);
}

void PdfPage::drawBox(const QRectF& box, std::int32_t color) {
    setFill(color);
    HPDF_Page_Rectangle(m_document->page, real(box.x()), real(-box.bottom()), real(box.width()),
                        real(box.height()));
    HPDF_Page_Fill(m_document->page);
}

QByteArray PdfPage::finish() {
    HPDF_Doc file = m_document->file.get();
    if (HPDF_GetError(file) != HPDF_OK || HPDF_SaveToStream(file) != HPDF_OK) {
        throw Failure(FailureKind::Invalid,
                      fill("The PDF could not be made (libharu error %1). Save it as XLSX instead.",
                           HPDF_GetError(file)));
    }
    HPDF_UINT32 size = HPDF_GetStreamSize(file);
    QByteArray bytes(size, Qt::Uninitialized);
    HPDF_ReadFromStream(file, reinterpret_cast<HPDF_BYTE*>(bytes.data()), &size);
    return bytes.left(size);
}

} // namespace chargeonce
