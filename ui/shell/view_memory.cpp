#include "ui/shell/view_memory.h"

#include "models/core/crypto.h"
#include "models/core/text.h"
#include "ui/pages/page_parts.h"
#include "ui/theme/console_settings.h"
#include "ui/widgets/tabs.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QSplitter>
#include <QTableView>

namespace chargeonce {
namespace {

struct Memo {
    QString name;
    QVariant value;
    std::function<void(const QVariant&)> restore;
};

void addFilter(QWidget* filter, std::vector<Memo>& memos) {
    if (auto* choice = qobject_cast<QComboBox*>(filter)) {
        // By its words: a later version may offer more, in another order.
        memos.push_back({choice->objectName(), choice->currentText(),
                         [choice](const QVariant& value) { choice->setCurrentText(value.toString()); }});
    } else if (auto* box = qobject_cast<QCheckBox*>(filter)) {
        memos.push_back({box->objectName(), box->isChecked(),
                         [box](const QVariant& value) { box->setChecked(value.toBool()); }});
    } else if (auto* tabs = qobject_cast<Tabs*>(filter)) {
        memos.push_back({tabs->objectName(), tabs->current(), [tabs](const QVariant& value) {
                             if (value.toInt() >= 0 && value.toInt() < tabs->count()) {
                                 tabs->setCurrent(value.toInt());
                             }
                         }});
    }
}

void addColumns(const QTableView& table, std::vector<Memo>& memos) {
    QHeaderView* header = table.horizontalHeader();
    for (int section = 0; section < header->count(); ++section) {
        if (header->sectionResizeMode(section) == QHeaderView::Interactive) {
            memos.push_back({fill("%1/%2", table.objectName(),
                                  table.model()->headerData(section, Qt::Horizontal).toString()),
                             header->sectionSize(section), [header, section](const QVariant& value) {
                                 header->resizeSection(section, value.toInt());
                             }});
        }
    }
}

std::vector<Memo> memosOf(const QWidget& page) {
    std::vector<Memo> memos;
    for (int number = 0; QSplitter * splitter : page.findChildren<QSplitter*>()) {
        memos.push_back({fill("splitter%1", ++number), splitter->saveState(),
                         [splitter](const QVariant& value) { splitter->restoreState(value.toByteArray()); }});
    }
    for (const QTableView* table : page.findChildren<QTableView*>()) {
        addColumns(*table, memos);
    }
    for (const QLayout* row : page.findChildren<QLayout*>(filterRowName)) {
        for (int position = 0; position < row->count(); ++position) {
            addFilter(row->itemAt(position)->widget(), memos);
        }
    }
    return memos;
}

QString groupOf(const QWidget& page, const QString& shop) {
    return fill("view-%1/%2", QString(sha256(shop.toUtf8()).toHex().left(12)), page.accessibleName());
}

} // namespace

void saveView(const QWidget& page, const QString& shop) {
    QSettings settings = consoleSettings();
    settings.beginGroup(groupOf(page, shop));
    for (const Memo& memo : memosOf(page)) {
        settings.setValue(memo.name, memo.value);
    }
}

void restoreView(const QWidget& page, const QString& shop) {
    QSettings settings = consoleSettings();
    settings.beginGroup(groupOf(page, shop));
    for (const Memo& memo : memosOf(page)) {
        if (settings.contains(memo.name)) {
            memo.restore(settings.value(memo.name));
        }
    }
}

} // namespace chargeonce
