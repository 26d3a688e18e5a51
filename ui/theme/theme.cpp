#include "ui/theme/theme.h"

#include "ui/theme/console_settings.h"

#include <QApplication>
#include <QFile>
#include <QPalette>

#include <span>

namespace chargeonce::theme {
namespace {

struct Swatch {
    const char* name;
    QRgb light;
    QRgb dark;
};

// In the order of `Color`.
constexpr auto colors = std::to_array<Swatch>({
    {"canvas", 0xf6f8fa, 0x101319},
    {"surface", 0xffffff, 0x171b23},
    {"hover", 0xeef1f5, 0x212733},
    {"selection", 0xeceefe, 0x252b4a},
    {"border", 0xe3e8ee, 0x282e3a},
    {"strongBorder", 0xcbd2dc, 0x3c4454},
    {"text", 0x1a1f36, 0xe7eaf0},
    {"muted", 0x5d6779, 0x9aa4b5},
    {"accent", 0x4a43d9, 0xa3a8ff},
    {"accentFill", 0x4f48e0, 0x5b57e8},
    {"accentHover", 0x3d36bd, 0x6d6af0},
    {"onAccent", 0xffffff, 0xffffff},
});

// Both in the order of `Tone`. Each ink has a contrast of at least 4.5 on its wash.
constexpr auto inks = std::to_array<Swatch>({
    {"neutralInk", 0x4f596b, 0xb4bccb},
    {"infoInk", 0x0b5cb5, 0x85bcff},
    {"goodInk", 0x0b6e3f, 0x62d49a},
    {"warningInk", 0x8f4b00, 0xf3bb5c},
    {"dangerInk", 0xb8173b, 0xff8fa2},
});
constexpr auto washes = std::to_array<Swatch>({
    {"neutralWash", 0xedf0f4, 0x272d39},
    {"infoWash", 0xe5f1fe, 0x152a44},
    {"goodWash", 0xdff6e8, 0x132f24},
    {"warningWash", 0xfdf2d6, 0x362a12},
    {"dangerWash", 0xfde8ec, 0x3c1922},
});

bool isDark = false;

QColor current(const Swatch& swatch) {
    return QColor::fromRgb(isDark ? swatch.dark : swatch.light);
}

QPalette palette() {
    QPalette result(color(Color::Surface));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::HighlightedText, QPalette::ToolTipText}) {
        result.setColor(role, color(Color::Text));
        result.setColor(QPalette::Disabled, role, color(Color::Muted));
    }
    for (const auto role : {QPalette::Window, QPalette::Base, QPalette::Button, QPalette::ToolTipBase}) {
        result.setColor(role, color(Color::Surface));
    }
    result.setColor(QPalette::AlternateBase, color(Color::Canvas));
    result.setColor(QPalette::PlaceholderText, color(Color::Muted));
    result.setColor(QPalette::Highlight, color(Color::AccentFill));
    result.setColor(QPalette::HighlightedText, color(Color::OnAccent));
    result.setColor(QPalette::Link, color(Color::Accent));
    return result;
}

QString styleSheet() {
    QFile file(":/theme.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    for (const std::span<const Swatch> swatches : {std::span<const Swatch>(colors), {inks}, {washes}}) {
        for (const Swatch& swatch : swatches) {
            sheet.replace(QString("$(%1)").arg(swatch.name), current(swatch).name());
        }
    }
    return sheet.replace("$(radius)", QString("%1px").arg(radius));
}

} // namespace

void apply(Appearance appearance) {
    // Qt 6.4 cannot name the desktop's scheme, so its palette is judged, once, before ours replaces it.
    static const bool desktopIsDark = [] {
        const bool dark = QApplication::palette().color(QPalette::Window).lightness() < 128;
        QApplication::setStyle("Fusion");
        return dark;
    }();
    isDark = appearance == Appearance::System ? desktopIsDark : appearance == Appearance::Dark;
    QApplication::setFont(font(TextStyle::Body));
    QApplication::setPalette(palette());
    qApp->setStyleSheet(styleSheet());
}

Appearance savedAppearance() {
    return fromCode<Appearance>(consoleSettings().value("appearance").toString())
        .value_or(Appearance::System);
}

void saveAppearance(Appearance appearance) {
    consoleSettings().setValue("appearance", codeOf(appearance));
}

QColor color(Color role) {
    return current(colors.at(static_cast<std::size_t>(role)));
}

QColor ink(Tone tone) {
    return current(inks.at(static_cast<std::size_t>(tone)));
}

QColor wash(Tone tone) {
    return current(washes.at(static_cast<std::size_t>(tone)));
}

QFont font(TextStyle style) {
    struct Type {
        int pixels;
        QFont::Weight weight;
    };
    // In the order of `TextStyle`.
    constexpr auto types = std::to_array<Type>({{13, QFont::Normal},
                                                {13, QFont::DemiBold},
                                                {13, QFont::Normal},
                                                {12, QFont::Normal},
                                                {15, QFont::DemiBold},
                                                {20, QFont::DemiBold},
                                                {26, QFont::DemiBold},
                                                {12, QFont::Normal}});
    const Type type = types.at(static_cast<std::size_t>(style));
    const bool isMono = style == TextStyle::Mono;
    QFont result(isMono ? "DejaVu Sans Mono" : "Inter");
    result.setStyleHint(isMono ? QFont::Monospace : QFont::SansSerif);
    result.setPixelSize(type.pixels);
    result.setWeight(type.weight);
    return result;
}

} // namespace chargeonce::theme
