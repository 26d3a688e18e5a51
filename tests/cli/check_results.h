#pragma once

#include "tests/cli/cli_shop.h"

#include <QXmlStreamReader>

namespace chargeonce::test {

inline CliResult checkWebhook(const CliShop& shop, const QString& url, const QStringList& more = {}) {
    return shop.json(QStringList{"check", "webhook", "--reference", "ref1", "--url", url, "--wait", "1s"} +
                     more);
}

inline QString listed(const CliResult& result, const char* name) {
    return result[name].toVariant().toStringList().join(' ');
}

/// The suite's counts, as "tests/failures/errors/skipped", of a file that must be well formed.
inline QString junitCounts(const QString& path) {
    QFile file(path);
    file.open(QFile::ReadOnly);
    QXmlStreamReader xml(&file);
    QStringList counts;
    while (!xml.atEnd()) {
        if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"testsuite") {
            for (const char* name : {"tests", "failures", "errors", "skipped"}) {
                counts.append(xml.attributes().value(name).toString());
            }
        }
    }
    return xml.hasError() ? xml.errorString() : counts.join('/');
}

} // namespace chargeonce::test
