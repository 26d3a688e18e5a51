#include "ui/theme/icons.h"

#include "models/core/text.h"

#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace chargeonce::theme {
namespace {

/// Asks for its colour each time it paints, so that no widget has to swap icons with the appearance.
class TintedIcon : public QIconEngine {
public:
    TintedIcon(QString name, std::function<QColor()> tint)
        : m_name(std::move(name)), m_tint(std::move(tint)) {}

    QIconEngine* clone() const override { return new TintedIcon(m_name, m_tint); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QColor tint = mode == QIcon::Disabled ? color(Color::Muted) : m_tint();
        const QString key = fill("icon/%1/%2/%3x%4", m_name, tint.name(), size.width(), size.height());
        QPixmap result;
        if (!QPixmapCache::find(key, &result)) {
            result = draw(size, tint);
            QPixmapCache::insert(key, result);
        }
        return result;
    }

private:
    QPixmap draw(const QSize& size, const QColor& tint) const {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        // Drawings are square; any further width is the gap before a button's text.
        QSvgRenderer(fill(":/icons/%1.svg", m_name))
            .render(&painter, QRect(0, 0, size.height(), size.height()));
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(result.rect(), tint);
        return result;
    }

    QString m_name;
    std::function<QColor()> m_tint;
};

} // namespace

QIcon icon(const QString& name, Color role) {
    return QIcon(new TintedIcon(name, [role] { return color(role); }));
}

QIcon icon(const QString& name, Tone tone) {
    return QIcon(new TintedIcon(name, [tone] { return ink(tone); }));
}

QIcon icon(Tone tone) {
    return icon(codeOf(tone), tone);
}

QIcon logo() {
    return QIcon(":/icons/chargeonce.svg");
}

} // namespace chargeonce::theme
