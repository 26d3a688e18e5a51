#include "ui/dialogs/file_dialogs.h"

#include "models/core/text.h"
#include "ui/theme/console_settings.h"

#include <QFileDialog>
#include <QStandardPaths>

namespace chargeonce {
namespace {

constexpr auto lastFolderKey = "lastFolder";

QString startingFolder() {
    for (const QString& folder : {consoleSettings().value(lastFolderKey).toString(),
                                  QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation)}) {
        if (QFileInfo(folder).isDir()) {
            return folder;
        }
    }
    return QDir::homePath();
}

QFileDialog* makeDialog(QWidget* parent, const QString& title, const QStringList& filters,
                        const PathHandler& chosen) {
    auto* dialog = new QFileDialog(parent->window(), title, startingFolder());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setNameFilters(filters);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, [chosen](const QString& path) {
        consoleSettings().setValue(lastFolderKey, QFileInfo(path).absolutePath());
        chosen(path);
    });
    return dialog;
}

} // namespace

void askWhereToSave(QWidget* parent, const QString& title, const QString& name,
                    const std::vector<FileType>& types, const PathHandler& chosen) {
    QStringList filters;
    QStringList extensions;
    for (const FileType& type : types) {
        filters.append(fill("%1 (*.%2)", type.label, type.extension));
        extensions.append(type.extension);
    }
    QFileDialog* dialog = makeDialog(parent, title, filters, chosen);
    dialog->setObjectName("saveDialog");
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(extensions.front());
    dialog->selectFile(fill("%1.%2", name, extensions.front()));
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [=](const QString& filter) {
        dialog->setDefaultSuffix(extensions.value(filters.indexOf(filter)));
    });
    dialog->open();
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& name,
                    std::span<const FileFormat> formats, const PathHandler& chosen) {
    std::vector<FileType> types;
    for (const FileFormat format : formats) {
        types.push_back({labelOf(format), codeOf(format)});
    }
    askWhereToSave(parent, title, name, types, chosen);
}

void askWhichFile(QWidget* parent, const QString& title, const QString& filter, const PathHandler& chosen) {
    QFileDialog* dialog = makeDialog(parent, title, {filter, "All files (*)"}, chosen);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->open();
}

} // namespace chargeonce
