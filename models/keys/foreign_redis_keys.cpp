#include "models/core/collections.h"
#include "models/keys/foreign_keys.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace chargeonce {
namespace {

QByteArray bodyOf(const QJsonValue& value) {
    if (value.isString()) {
        return value.toString().toUtf8();
    }
    // Qt prints only objects and arrays.
    return QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact).sliced(1).chopped(1);
}

/// Both libraries write times as numbers or as text.
std::optional<Moment> momentOf(const QJsonValue& value) {
    return parseUtcMoment(bodyOf(value).toStdString());
}

void readStatus(const QJsonObject& value, const char* running, const char* done, KeyRecord& key) {
    const QString status = value["status"].toString();
    if (status == done) {
        key.storedState = KeyState::Completed;
    } else if (status != running) {
        key.note = "Its value is not in this layout, so its state is not known.";
    }
}

void readNodeValue(const QJsonObject& value, KeyRecord& key, Moment /*now*/) {
    readStatus(value, "IN_PROGRESS", "COMPLETE", key);
    key.fingerprint = value["fingerPrint"].toString();
    if (const QJsonValue response = value["response"]; !response.isUndefined() && !response.isNull()) {
        key.response = {.status = response["additional"]["statusCode"].toInt(),
                        .body = bodyOf(response["body"].isUndefined() ? response : response["body"])};
    }
}

void readPowertoolsValue(const QJsonObject& value, KeyRecord& key, Moment now) {
    readStatus(value, "INPROGRESS", "COMPLETED", key);
    key.fingerprint = value["validation"].toString();
    key.expiresAt = momentOf(value["expiration"]).value_or(key.expiresAt);
    if (const QJsonValue data = value["data"]; !data.isUndefined() && !data.isNull()) {
        key.response = {.body = bodyOf(data)};
    }
    if (const auto deadline = momentOf(value["in_progress_expiration"]);
        value["status"] == "INPROGRESS" && deadline && *deadline <= now) {
        key.storedState = KeyState::Failed;
        key.note = "Its function ran out of time, so Powertools will let a retry run it.";
    }
}

struct Layout {
    QByteArray wildcard;
    QRegularExpression name;
    void (*readValue)(const QJsonObject&, KeyRecord&, Moment);
};

Layout layoutOf(KeyLayout layout) {
    if (layout == KeyLayout::Powertools) {
        return {"*#*", QRegularExpression(R"(\A(?<path>.+)#(?<key>[^#:]+)\z)"), readPowertoolsValue};
    }
    // A path may hold colons, so the key is what follows the last one.
    return {"node-idempotency:*",
            QRegularExpression(R"(\Anode-idempotency:(?<method>[^:]*):(?<path>.*):(?<key>[^:]*)\z)"),
            readNodeValue};
}

class ForeignRedisKeys : public KeyListing {
public:
    ForeignRedisKeys(const QUrl& url, KeyLayout layout)
        : m_link({.url = url, .mustKeepKeys = false}), m_layout(layoutOf(layout)) {}

    /// The cursor is SCAN's, and how many keys of that step were given already.
    Page<KeyRecord> list(const KeyFilter& filter, const PageRequest& request, Moment now) override {
        Page<KeyRecord> page;
        QSet<QString> given; // SCAN may repeat a name.
        PageCursor cursor = request.after.value_or(PageCursor());
        do {
            const RedisReply step =
                m_link.read({"SCAN", QByteArray::number(static_cast<quint64>(cursor.sortKey)), "MATCH",
                             m_layout.wildcard, "COUNT", "500", "TYPE", "string"});
            std::vector<KeyRecord> keys =
                read(distinct(pluck(step.items.at(1).items, &RedisReply::bytes)), filter, now);
            for (; cursor.tieBreak < std::ssize(keys); ++cursor.tieBreak) {
                if (std::ssize(page.rows) == request.limit) {
                    page.next = cursor;
                    return page;
                }
                if (KeyRecord& key = keys[cursor.tieBreak]; !given.contains(key.id.text())) {
                    given.insert(key.id.text());
                    page.rows.push_back(std::move(key));
                }
            }
            cursor = {static_cast<std::int64_t>(step.items.at(0).bytes.toULongLong()), 0};
        } while (cursor.sortKey != 0);
        return page;
    }

    std::map<KeyState, std::int64_t> count(Moment /*now*/) override { return {}; }

private:
    std::vector<KeyRecord> read(const std::vector<QByteArray>& names, const KeyFilter& filter, Moment now) {
        std::vector<KeyId> ids;
        std::vector<RedisCommand> commands;
        for (const QByteArray& name : names) {
            const auto parts = m_layout.name.match(QString::fromUtf8(name));
            const KeyId id{parts.captured(u"method"), parts.captured(u"path"), parts.captured(u"key")};
            if (parts.hasMatch() && filter.matches(id)) {
                ids.push_back(id);
                commands.insert(commands.end(), {RedisCommand{"GET", name}, RedisCommand{"PTTL", name}});
            }
        }
        const std::vector<RedisReply> replies = m_link.readAll(commands);
        std::vector<KeyRecord> keys;
        for (std::size_t index = 0; index < ids.size(); ++index) {
            const RedisReply& value = replies[2 * index];
            const std::chrono::milliseconds life(replies[2 * index + 1].number);
            KeyRecord key{.id = ids[index], .expiresAt = life < 0ms ? Moment::max() : now + life};
            m_layout.readValue(QJsonDocument::fromJson(value.bytes).object(), key, now);
            if (!value.isNil && (!filter.state || key.stateAt(now) == filter.state)) {
                keys.push_back(std::move(key));
            }
        }
        return keys;
    }

    RedisLink m_link;
    Layout m_layout;
};

} // namespace

std::unique_ptr<KeyListing> browseRedisKeys(const QUrl& url, KeyLayout layout) {
    return std::make_unique<ForeignRedisKeys>(url, layout);
}

} // namespace chargeonce
