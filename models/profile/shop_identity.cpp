#include "models/profile/shop_identity.h"

#include "models/core/crypto.h"

#include <QRegularExpression>

#include <filesystem>

namespace chargeonce {
namespace {

/// One of the settings in PostgreSQL's `options`, as in "-c search_path=acme".
QString startupSetting(const DatabaseUrl& url, const QString& name) {
    return QRegularExpression(name + R"(=\s*([^\s,]+))").match(url.option("options")).captured(1);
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

QString defaultSchemaOf(const DatabaseUrl& url) {
    if (url.dialect != Dialect::Postgres) {
        return url.dialect == Dialect::MySql ? url.database : "main";
    }
    const QString named =
        url.option("schema").isEmpty() ? startupSetting(url, "search_path") : url.option("schema");
    return named.isEmpty() ? "public" : named;
}

/// `Orders`, `"orders"` and `public.orders` find the same table.
QString tableOf(const Profile& profile) {
    const QString name = profile.orders.table.name.trimmed();
    return QString(name.contains('.') ? name : defaultSchemaOf(profile.shopUrl) + '.' + name)
        .remove('"')
        .remove('`')
        .toLower();
}

} // namespace

QString shopIdentity(const Profile& profile) {
    const QStringList parts{databaseOf(profile.shopUrl), tableOf(profile), codeOf(profile.paystack.mode)};
    return QString::fromLatin1(sha256(parts.join('\n').toUtf8()).toHex().left(16));
}

} // namespace chargeonce
