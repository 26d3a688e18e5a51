#pragma once

#include "models/profile/profile_file.h"
#include "tests/cli/served_shop.h"
#include "tests/faults/console_process.h"
#include "tests/faults/machine.h"
#include "tests/support/file_content.h"
#include "tests/support/suite.h"

namespace chargeonce::test {

constexpr auto allClear = "checked:";
constexpr auto oneDuplicate = "checked: duplicate_charge 500000";

/// A shop with one clean sale, the default workspace file, and a cache folder of its own.
class WatchedShop : public CliShop {
public:
    explicit WatchedShop(Dialect dialect = Dialect::Sqlite) : CliShop(dialect) {
        qputenv("XDG_CACHE_HOME", m_cache.path().toUtf8());
        addSale(1, "fulfilled");
    }

    void chargeAgain(int order) {
        paystack.put(with(chargeFor(order), [order](Charge& charge) {
            charge.reference = Reference(fill("again%1", order));
            charge.createdAt = currentTime();
            charge.paidAt = charge.createdAt;
        }));
    }

    QString workspaceFile() const { return loadProfile(profilePath()).workspaceLocation().database; }
    QString cacheFolder() const { return m_cache.path(); }

    /// The exit status and the kinds of the findings: "1 duplicate_charge".
    static QString verdictOf(const CliResult& scan) {
        return fill("%1 %2", scan.status, scan.each("findings", "kind").join(' ')).trimmed();
    }
    QString verdict() const { return verdictOf(json({"scan"})); }

private:
    QTemporaryDir m_cache;
};

inline HttpResponse postKeyed(const ServeProcess& gateway, const QByteArray& key) {
    return gateway.send("/orders", "{}", {"Idempotency-Key: " + key});
}

} // namespace chargeonce::test
