#include "ui/connect/start_screen.h"

#include "ui/dialogs/file_dialogs.h"
#include "ui/theme/icons.h"

#include <QFileInfo>
#include <QMessageBox>

namespace chargeonce {
namespace {

/// What lies on a button must let clicks through to it.
void makeClickThrough(QPushButton* button) {
    for (QWidget* child : button->findChildren<QWidget*>()) {
        child->setAttribute(Qt::WA_TransparentForMouseEvents);
        child->setFocusPolicy(Qt::NoFocus);
    }
}

QPushButton* makeTile(const QString& name, const QString& icon, const QString& title, const QString& detail) {
    QPushButton* tile = makeButton({}, name, ButtonKind::Tile);
    tile->setAccessibleName(title);
    tile->setAccessibleDescription(detail);
    tile->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QVBoxLayout* column = makeColumn(tile, theme::gap, theme::pageMargin);
    column->addWidget(new Glyph(theme::icon(icon, Color::Accent), 28));
    column->addSpacing(theme::tightGap);
    QHBoxLayout* heading = makeRow();
    column->addLayout(heading);
    heading->addWidget(makeLabel(title, TextStyle::Heading), 1);
    heading->addWidget(new Glyph(theme::icon("chevron_right")));
    QLabel* words = makeParagraph(detail, TextStyle::Muted);
    words->setAlignment(Qt::AlignTop);
    column->addWidget(words, 1);
    makeClickThrough(tile);
    return tile;
}

QLayout* makeMasthead() {
    QVBoxLayout* words = makeColumn(nullptr, theme::tightGap);
    words->addWidget(makeLabel("ChargeOnce", TextStyle::Figure));
    words->addWidget(makeParagraph(
        "See who was charged twice and who paid and got nothing, then put it right.", TextStyle::Muted));
    QHBoxLayout* masthead = makeRow(nullptr, theme::padding);
    masthead->addWidget(new Glyph(theme::logo(), 52));
    masthead->addLayout(words, 1);
    return masthead;
}

} // namespace

StartScreen::StartScreen() {
    setObjectName("startScreen");
    QVBoxLayout* column = makeCentredPage(this, 760, Qt::AlignVCenter);
    column->addLayout(makeMasthead());
    column->addSpacing(theme::gap);
    column->addWidget(m_problem);

    QPushButton* demo = makeTile("tryDemo", "flask", "Try the demo",
                                 "A simulated shop with a month of trade and the usual faults. It needs no "
                                 "account, server or network.");
    QPushButton* shop = makeTile("connectShop", "database", "Connect a shop",
                                 "Paste a database URL and a Paystack key. A read-only login is enough, and "
                                 "nothing in the shop changes.");
    QHBoxLayout* tiles = makeRow(nullptr, theme::padding);
    column->addLayout(tiles);
    tiles->addWidget(demo, 1);
    tiles->addWidget(shop, 1);

    m_saved->body()->addLayout(m_rows);
    column->addWidget(m_saved);
    QPushButton* browse = makeButton("Open a profile file…", "browseProfile", ButtonKind::Quiet);
    column->addWidget(browse, 0, Qt::AlignHCenter);

    connect(demo, &QPushButton::clicked, this, &StartScreen::demoChosen);
    connect(shop, &QPushButton::clicked, this, &StartScreen::connectChosen);
    connect(browse, &QPushButton::clicked, this, &StartScreen::browse);
}

void StartScreen::refresh(const QString& problem) {
    m_problem->showMessage(Tone::Danger, {}, problem);
    m_problem->setHidden(problem.isEmpty());
    clearLayout(m_rows);
    const std::vector<SavedProfile> profiles = savedProfiles();
    for (const SavedProfile& saved : profiles) {
        m_rows->addLayout(makeProfileRow(saved));
    }
    m_saved->setHidden(profiles.empty());
}

QLayout* StartScreen::makeProfileRow(const SavedProfile& saved) {
    const Result<Profile>& profile = saved.profile;
    const QString path = saved.path;
    const QString stem = QFileInfo(path).completeBaseName();
    const QString name = profile ? profile->name : stem;

    QPushButton* open = makeButton({}, "open." + stem, ButtonKind::Row);
    open->setAccessibleName(fill("Open %1", name));
    open->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QHBoxLayout* content = makeRow(open, theme::wideGap, theme::gap);
    QVBoxLayout* words = makeColumn(nullptr, 0);
    content->addWidget(new Glyph(theme::icon("database")));
    content->addLayout(words, 1);
    words->addWidget(makeElidedLabel(name, TextStyle::Strong));
    words->addWidget(
        makeElidedLabel(profile ? fill("%1 · %2", profile->shopUrl.dialect, profile->shopUrl.place()) : path,
                        TextStyle::Caption));
    auto* badge = new Badge("Cannot be read", Tone::Warning);
    if (profile) {
        showMode(badge, profile->paystack.mode);
    }
    content->addWidget(badge, 0, Qt::AlignVCenter);
    makeClickThrough(open);
    connect(open, &QPushButton::clicked, this, [this, path] { emit openChosen(path); });

    QHBoxLayout* row = makeRow(nullptr, 0);
    row->addWidget(open, 1);
    row->addStrut(content->sizeHint().height()); // The style sheet would let the button shrink to one line.
    const auto addAction = [&](const QString& text, const auto& act) {
        QPushButton* button = makeButton(text, fill("%1.%2", text.toLower(), stem), ButtonKind::Quiet);
        button->setAccessibleName(fill("%1: %2", text, name));
        connect(button, &QPushButton::clicked, this, act);
        row->addWidget(button);
    };
    addAction("Edit", [this, path] { emit editChosen(path); });
    addAction("Secrets", [this, path] { emit secretsChosen(path); });
    addAction("Remove", [this, path, name] { confirmRemoval(path, name); });
    return row;
}

void StartScreen::browse() {
    askWhichFile(this, "Open a profile", "Profiles (*.toml)",
                 [this](const QString& path) { emit openChosen(path); });
}

void StartScreen::confirmRemoval(const QString& path, const QString& name) {
    auto* question = new QMessageBox(QMessageBox::NoIcon, "Remove a shop", {}, QMessageBox::Cancel, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setText(
        fill("Remove %1?\n\nIts profile and saved secrets are deleted. The shop's database, and the "
             "workspace with its audit log, are left as they are.",
             name));
    QPushButton* remove = question->addButton("Remove", QMessageBox::DestructiveRole);
    remove->setObjectName("confirmRemoval");
    question->setDefaultButton(QMessageBox::Cancel);
    connect(remove, &QPushButton::clicked, this, [this, path] {
        const auto removed = attempt([&] { removeProfile(path); });
        refresh(removed ? QString() : removed.error().message());
    });
    question->open();
}

} // namespace chargeonce
