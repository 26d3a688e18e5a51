#include "models/keys/key_record.h"

#include <QRandomGenerator>
#include <QStringBuilder>
#include <QUuid>

namespace chargeonce {
namespace {

constexpr int serialDigits = 12;

} // namespace

// The system's random numbers are slow, so each thread draws once and then counts.
ClaimToken newClaimToken() {
    thread_local const QString drawn = QUuid::createUuid().toString(QUuid::Id128);
    thread_local quint64 serial = QRandomGenerator::system()->generate();
    return ClaimToken(drawn + QString::number(++serial, 16).rightJustified(serialDigits, u'0'));
}

std::int64_t serialOf(const ClaimToken& token) {
    return QStringView(token.text()).right(serialDigits).toLongLong(nullptr, 16);
}

QString KeyId::route() const {
    return QString(method % u' ' % path).trimmed();
}

QString KeyId::text() const {
    return route() % u' ' % key;
}

bool fitsRoute(QStringView pattern, QStringView path) {
    const auto segments = path.tokenize(u'/');
    auto segment = segments.begin();
    for (const QStringView wanted : pattern.tokenize(u'/')) {
        if (wanted == u"**") {
            return true;
        }
        if (segment == segments.end() || (wanted == u"*" ? segment->isEmpty() : wanted != *segment)) {
            return false;
        }
        ++segment;
    }
    return segment == segments.end();
}

} // namespace chargeonce
