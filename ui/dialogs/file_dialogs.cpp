#include "ui/dialogs/file_dialogs.h"

#include "models/core/text.h"

#include <QFileDialog>

namespace chargeonce {

void askWhichFile(QWidget* parent, const QString& title, const QString& filter,
                  const std::function<void(const QString&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title, {}, filter + ";;All files (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& name,
                    std::span<const FileFormat> formats, const std::function<void(const QString&)>& chosen) {
    QStringList filters;
    QStringList extensions;
    for (const FileFormat format : formats) {
        filters.append(fill("%1 (*.%2)", labelOf(format), codeOf(format)));
        extensions.append(codeOf(format));
    }
    auto* dialog = new QFileDialog(parent->window(), title);
    dialog->setObjectName("saveDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    dialog->setDefaultSuffix(extensions.front());
    dialog->selectFile(fill("%1.%2", name, extensions.front()));
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [=](const QString& filter) {
        dialog->setDefaultSuffix(extensions.value(filters.indexOf(filter)));
    });
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

} // namespace chargeonce
