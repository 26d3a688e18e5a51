#include "models/profile/profile_file.h"

#include "models/core/failure.h"
#include "models/core/platform.h"
#include "models/core/rewrite_file.h"
#include "models/net/http_client.h"
#include "models/profile/profile_keys.h"

#include <QFileInfo>

#include <toml++/toml.h>

#include <sstream>

namespace chargeonce {
namespace {

constexpr qint64 maxProfileBytes = 1 << 20;

[[noreturn]] void failAt(const QString& path, const toml::source_region& place, const QString& problem) {
    throw Failure(FailureKind::Invalid, fill("%1, line %2: %3", path, place.begin.line, problem));
}

QByteArray readFile(const QString& path) {
    if (const QFileInfo folder(QFileInfo(path).path()); folder.isDir() && !folder.isExecutable()) {
        throw Failure(FailureKind::Invalid, fill("Cannot read the profile %1, because you may not open its "
                                                 "folder. Use sudo, or join the group %2.",
                                                 path, folder.group()));
    }
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QFile::ReadOnly)) {
        throw Failure(
            FailureKind::Invalid,
            fill("Cannot read the profile %1: %2. Check the path, or connect the shop in the console.", path,
                 QFileInfo(path).isFile() ? file.errorString() : "there is no such file"));
    }
    if (file.size() > maxProfileBytes) {
        throw Failure(FailureKind::Invalid,
                      fill("%1 is over 1 MB, so it is not a profile. Name the shop's .toml file.", path));
    }
    return file.readAll();
}

toml::table parseToml(const QString& path, const QByteArray& content) {
    try {
        return toml::parse(std::string_view(content.constData(), content.size()));
    } catch (const toml::parse_error& error) {
        failAt(path, error.source(),
               fill("this is not valid TOML. %1. A profile is UTF-8 text with lines such as name = \"Shop\".",
                    error.description()));
    }
}

QString listItem(const toml::node& item, const auto& key) {
    if (item.is_string()) {
        return toText(*item.value<std::string_view>());
    }
    if (key.takesBooleansAndNumbers && item.is_boolean()) {
        return *item.value<bool>() ? "true" : "false";
    }
    if (key.takesBooleansAndNumbers && item.is_integer()) {
        return toText(*item.value<std::int64_t>());
    }
    throw Failure(FailureKind::Invalid, "must list text in quotes.");
}

Setting settingOf(const toml::node& node, const auto& key) {
    if (node.is_string()) {
        return toText(*node.value<std::string_view>());
    }
    if (node.is_boolean()) {
        return *node.value<bool>();
    }
    if (const toml::array* items = node.as_array()) {
        QStringList list;
        for (const toml::node& item : *items) {
            list.append(listItem(item, key));
        }
        return list;
    }
    // No key takes a number, a date or a table; a setting of the wrong type makes it say what it does take.
    return std::holds_alternative<bool>(key.write({})) ? Setting(QString()) : Setting(false);
}

template <class Owner>
void readKey(const QString& file, Owner& owner, const SettingKey<Owner>& key, const toml::node& node) {
    if (const auto read = attempt([&] { key.read(owner, settingOf(node, key)); }); !read) {
        failAt(file, node.source(), fill("%1 %2", key.path, read.error().message()));
    }
}

/// After the sections, because a route is checked against `keys.ttl`.
void readRoutes(Profile& profile, const toml::node& list) {
    if (!list.is_array_of_tables()) {
        failAt(profile.path, list.source(), fill("start each route with [[%1]].", routesSection));
    }
    for (const toml::node& table : *list.as_array()) {
        RouteSettings route;
        for (const auto& [name, node] : *table.as_table()) {
            const QString path = fill("%1.%2", routesSection, toText(name.str()));
            const auto key = std::ranges::find(routeKeys(), path, &RouteKey::path);
            if (key == routeKeys().end()) {
                failAt(profile.path, name.source(), fill("unknown key %1. %2", path, unknownKeyAdvice(path)));
            }
            readKey(profile.path, route, *key, node);
        }
        if (const auto checked = attempt([&] { checkRoute(route, profile.keys); }); !checked) {
            failAt(profile.path, table.source(), checked.error().message());
        }
        profile.gateway.routes.push_back(route);
    }
}

void readSection(Profile& profile, const toml::table& table, const QString& prefix) {
    const auto keys = profileKeys();
    for (const auto& [name, node] : table) {
        const QString path = prefix + toText(name.str());
        const auto key = std::ranges::find(keys, path, &ProfileKey::path);
        if (name.str().find('.') != std::string_view::npos) {
            failAt(profile.path, name.source(), fill("write %1 without quotes around it.", path));
        }
        if (path == routesSection) {
            continue;
        }
        if (key != keys.end()) {
            readKey(profile.path, profile, *key, node);
        } else if (path.isEmpty() || std::ranges::find(keys, path, &ProfileKey::section) == keys.end()) {
            failAt(profile.path, name.source(), fill("unknown key %1. %2", path, unknownKeyAdvice(path)));
        } else if (node.is_table()) {
            readSection(profile, *node.as_table(), path + '.');
        } else {
            failAt(profile.path, name.source(), fill("%1 is a section. Write it once, as [%1].", path));
        }
    }
}

/// A status has one meaning: a list that is written out takes its values from the others' defaults.
void settleStatusLists(Profile& profile, const toml::table& document) {
    const std::map<std::string, QStringList*> lists{{"fulfilled", &profile.orders.fulfilled},
                                                    {"open", &profile.orders.open},
                                                    {"cancelled", &profile.orders.cancelled}};
    const auto orders = document["orders"];
    for (const auto& [name, list] : lists) {
        for (const auto& [otherName, other] : lists) {
            if (!orders[name] || other == list) {
                continue;
            }
            for (const QString& status : *list) {
                if (other->removeAll(status) > 0 && orders[otherName]) {
                    failAt(profile.path, orders[otherName].node()->source(),
                           fill("the status \"%1\" is in both orders.%2 and orders.%3. Keep it in one.",
                                status, name, otherName));
                }
            }
        }
    }
    if (profile.orders.fulfilled.isEmpty()) {
        failAt(profile.path, orders.node()->source(),
               "orders.fulfilled is empty. List the status that the shop gives a paid order.");
    }
}

Profile readProfile(const QString& path, const QByteArray& content) {
    const toml::table document = parseToml(path, content);
    Profile profile{.path = path};
    readSection(profile, document, {});
    if (!document["shop"]["url"]) {
        throw Failure(FailureKind::Invalid,
                      fill("%1 has no shop.url. Add a [shop] section with the database's URL, such as "
                           "url = \"postgresql://support@db.example/shop\".",
                           path));
    }
    settleStatusLists(profile, document);
    profile.checkout.isEnabled = document.contains("checkout");
    if (const toml::node* routes = document.at_path(routesSection).node()) {
        readRoutes(profile, *routes);
    }
    if (profile.isInstalled && profile.shopUrl.dialect == Dialect::MySql) {
        failAt(path, document["workspace"]["url"].node()->source(),
               "workspace.url cannot be \"shop\" on MySQL. Remove it to use a local file.");
    }
    if (profile.workspaceUrl && profile.workspaceUrl->place() == profile.shopUrl.place()) {
        failAt(path, document["workspace"]["url"].node()->source(),
               "workspace.url is the shop's own database. Remove it, then run install to move the workspace "
               "there.");
    }
    if (profile.name.trimmed().isEmpty()) {
        profile.name = QFileInfo(path).completeBaseName();
    }
    return profile;
}

QString quotedText(const QString& text) {
    std::ostringstream out;
    out << toml::toml_formatter(toml::value(text.toStdString()), toml::format_flags::allow_unicode_strings);
    return toText(out.str());
}

QString tomlText(const Setting& setting) {
    if (const bool* flag = std::get_if<bool>(&setting)) {
        return *flag ? "true" : "false";
    }
    if (const auto* list = std::get_if<QStringList>(&setting)) {
        QStringList items;
        std::ranges::transform(*list, std::back_inserter(items), quotedText);
        return fill("[%1]", items.join(", "));
    }
    return quotedText(std::get<QString>(setting));
}

/// toml++ counts lines and columns from 1, in code points.
std::size_t offsetOf(const std::u32string& text, toml::source_position position) {
    std::size_t offset = 0;
    for (toml::source_index line = 1; line < position.line; ++line) {
        offset = text.find(U'\n', offset) + 1;
    }
    return offset + position.column - 1;
}

QByteArray withInstalledWorkspace(const QByteArray& content, const toml::table& document) {
    std::u32string text = QString::fromUtf8(content).toStdU32String();
    const toml::table* section = document["workspace"].as_table();
    if (const toml::node* url = document["workspace"]["url"].node()) {
        const std::size_t begin = offsetOf(text, url->source().begin);
        text.replace(begin, offsetOf(text, url->source().end) - begin, U"\"shop\"");
    } else if (section == nullptr) {
        text.append(U"\n[workspace]\nurl = \"shop\"\n");
    } else if (section->is_inline()) {
        text.insert(offsetOf(text, section->source().begin) + 1, U" url = \"shop\" ");
    } else {
        const std::size_t lineEnd = text.find_first_of(U"\r\n", offsetOf(text, section->source().begin));
        text.insert(std::min(lineEnd, text.size()), U"\nurl = \"shop\"");
    }
    return QString::fromStdU32String(text).toUtf8();
}

/// A file that could not be loaded again never replaces one that can.
void writeChecked(const QString& path, const QByteArray& content) {
    readProfile(path, content);
    if (QFileInfo::exists(path)) {
        rewriteFile(path, content);
    } else {
        writePrivateFile(path, content);
    }
}

} // namespace

Profile loadProfile(const QString& path) {
    const QByteArray content = readFile(path);
    // A link and its target are one profile, with one mirror and one keychain entry.
    return readProfile(QFileInfo(path).canonicalFilePath(), content);
}

void saveProfile(const Profile& profile) {
    const Profile defaults;
    QString text;
    QString section;
    for (const ProfileKey& key : profileKeys()) {
        const Setting setting = key.write(profile);
        if (setting == key.write(defaults) && !key.isExplicit(profile)) {
            continue;
        }
        if (key.section() != section) {
            section = key.section();
            text += fill("\n[%1]\n", section);
        }
        text += fill("%1 = %2\n", key.name(), tomlText(setting));
    }
    if (profile.checkout == CheckoutSettings{.isEnabled = true}) {
        text += "\n[checkout]\n";
    }
    for (const RouteSettings& route : profile.gateway.routes) {
        text += fill("\n[[%1]]\n", routesSection);
        for (const RouteKey& key : routeKeys()) {
            if (key.write(route) != key.write({})) {
                text += fill("%1 = %2\n", key.name(), tomlText(key.write(route)));
            }
        }
    }
    writeChecked(profile.path, text.toUtf8());
}

void recordInstalled(const QString& path) {
    const QByteArray content = readFile(path);
    writeChecked(path, withInstalledWorkspace(content, parseToml(path, content)));
}

void requireSafeBaseUrl(const QUrl& url) {
    requireWebUrl(url, "Paystack's base URL");
    if (url.scheme() == u"http" && !isLoopbackHost(url.host())) {
        throw Failure(FailureKind::Invalid, "Plain http would show the Paystack key to the network. Use an "
                                            "https base URL; http is allowed only on loopback.");
    }
    if (url.hasQuery() || url.hasFragment() || !url.userInfo().isEmpty()) {
        throw Failure(FailureKind::Invalid,
                      "Paystack's base URL takes no login, query or fragment. Remove it.");
    }
}

} // namespace chargeonce
