#pragma once

#include "models/core/failure.h"
#include "models/profile/profile_keys.h"

// Reads each kind of value that a profile holds, or throws what it "must be".
namespace chargeonce::setting_values {

/// No message repeats a value: a secret pasted into the wrong key must not reach a terminal or a log.
[[noreturn]] void refuse(const QString& problem);

QString readText(const Setting& setting);
bool readFlag(const Setting& setting);
QStringList readList(const Setting& setting);
QStringList readPatterns(const Setting& setting);
QTimeZone readZone(const Setting& setting);
Currency readCurrency(const Setting& setting);
Duration readDuration(const Setting& setting);
QString writeDuration(Duration duration);
void checkWebUrl(const QUrl& url);
QUrl readWebUrl(const Setting& setting);
QUrl readBaseUrl(const Setting& setting);
QUrl readStoreUrl(const Setting& setting);
QString readAddress(const Setting& setting);
QString readOptionalAddress(const Setting& setting);
QString readRoutePath(const Setting& setting);
QString readGuardedMethod(const Setting& setting);
QString readFieldName(const Setting& setting);
QString readFilePath(const Setting& setting);
DatabaseUrl readDatabaseUrl(const Setting& setting);

template <class Enum>
Enum readChoice(const Setting& setting) {
    if (const auto choice = fromCode<Enum>(readText(setting))) {
        return *choice;
    }
    QStringList codes;
    for (const auto& name : namesOf(Enum{})) {
        codes.append(fill("\"%1\"", name.code));
    }
    refuse(fill("must be %1.", codes.join(" or ")));
}

} // namespace chargeonce::setting_values
