#include "models/profile/shop_identity.h"

#include "models/core/crypto.h"

#include <QRegularExpression>

#include <filesystem>

namespace chargeonce {
namespace {

/// One of the settings in PostgreSQL's `options`, as in "-c search_path=acme".
QString startupSetting(const DatabaseUrl& url, const QString& name) {
    return QRegularExpression(name + R"(=\s*(\S+))").match(url.option("options")).captured(1);
}

QString serverOf(const DatabaseUrl& url) {
    static const QRegularExpression supabaseHost(R"(^db\.(\w+)\.supabase\.co$)");
    const QString host = url.host.toLower();
    // Supabase's pooler serves every project at one address, and tells them apart by the end of the login.
    if (host.endsWith(".pooler.supabase.com")) {
        return "supabase " + url.user.section('.', -1);
    }
    if (const auto direct = supabaseHost.match(host); direct.hasMatch()) {
        return "supabase " + direct.captured(1);
    }
    if (host.endsWith(".neon.tech")) {
        const QString endpoint = startupSetting(url, "endpoint");
        return "neon " + QString(endpoint.isEmpty() ? host.section('.', 0, 0) : endpoint).remove("-pooler");
    }
    // Another socket may lead to another server, even with the same port.
    static const QRegularExpression thisMachine(
        R"(^(localhost|127\.0\.0\.1|::1|(/var)?/run/(postgresql/?|mysqld/mysqld\.sock))$)");
    return fill("%1:%2", host.contains(thisMachine) ? "localhost" : host, url.port);
}

QString databaseOf(const DatabaseUrl& url) {
    if (url.dialect != Dialect::Sqlite) {
        return serverOf(url) + '/' + url.database;
    }
    std::error_code unreachable;
    const auto target = std::filesystem::weakly_canonical(url.database.toStdString(), unreachable);
    return unreachable ? url.database : QString::fromStdString(target.string());
}

/// Empty where the server chooses.
QString searchPathOf(const DatabaseUrl& url) {
    if (url.dialect != Dialect::Postgres) {
        return url.dialect == Dialect::MySql ? url.database : "main";
    }
    return url.option("schema").isEmpty() ? startupSetting(url, "search_path") : url.option("schema");
}

/// `Orders` and `"orders"` find the same table.
QString tableOf(const Profile& profile, const QString& schema) {
    const QString name = profile.orders.table.name.trimmed();
    return QString(name.contains('.') ? name : schema + '.' + name).remove('"').remove('`').toLower();
}

QString loginOf(const DatabaseUrl& url) {
    const bool namesProject = url.host.endsWith(".pooler.supabase.com", Qt::CaseInsensitive);
    return (namesProject ? url.user.section('.', 0, -2) : url.user) + ' ' + startupSetting(url, "role");
}

QString identityOf(const Profile& profile, const QString& table) {
    const QStringList parts{databaseOf(profile.shopUrl), table, codeOf(profile.paystack.mode)};
    return QString::fromLatin1(sha256(parts.join('\n').toUtf8()).toHex().left(16));
}

} // namespace

bool loginChoosesSchema(const Profile& profile) {
    const QString path = searchPathOf(profile.shopUrl);
    return profile.shopUrl.dialect == Dialect::Postgres && !profile.orders.table.name.contains('.') &&
           (path.isEmpty() || path.contains(',') || path.contains("$user"));
}

QString shopIdentity(const Profile& profile) {
    const QString table = tableOf(profile, searchPathOf(profile.shopUrl));
    return identityOf(profile,
                      loginChoosesSchema(profile) ? table + " as " + loginOf(profile.shopUrl) : table);
}

QString shopIdentityIn(const Profile& profile, const QString& schema) {
    return identityOf(profile, tableOf(profile, schema));
}

} // namespace chargeonce
