#include "models/profile/profile_keys.h"

#include <QRegularExpression>

#include <numeric>

namespace chargeonce {
namespace {

constexpr int maxTypos = 2;

int editDistance(const QString& from, const QString& to) {
    std::vector<int> costs(to.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);
    for (const QChar letter : from) {
        int diagonal = costs[0]++;
        for (qsizetype i = 1; i <= to.size(); ++i) {
            const int replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = std::exchange(costs[i], std::min({replaced, costs[i] + 1, costs[i - 1] + 1}));
        }
    }
    return costs.back();
}

} // namespace

QString unknownKeyAdvice(const QString& path) {
    static const QRegularExpression secretName(R"(secret|password|token|(\b|_)key$)");
    const QString wanted = path.toLower();
    if (wanted.contains(secretName)) {
        return "A profile keeps no secrets: save them in the keychain from the console, or set "
               "PAYSTACK_SECRET_KEY and CHARGEONCE_DB_PASSWORD.";
    }
    const QString section = wanted.section('.', 0, -2);
    QStringList sections;
    QStringList siblings;
    QStringList namesakes;
    std::pair<int, QString> nearest{maxTypos + 1, {}};
    const auto consider = [&](const auto& key) {
        nearest = std::min(nearest, {editDistance(wanted, key.path), key.path});
        if (!key.section().isEmpty()) {
            sections.append(fill(key.section() == routesSection ? "[[%1]]" : "[%1]", key.section()));
            nearest = std::min(nearest, {editDistance(wanted, key.section()), sections.last()});
        }
        if (key.section() == section) {
            siblings.append(key.name());
        } else if (key.name() == wanted.section('.', -1)) {
            namesakes.append(key.section().isEmpty() ? "above the first section"
                                                     : "under " + sections.last());
        }
    };
    std::ranges::for_each(profileKeys(), consider);
    std::ranges::for_each(routeKeys(), consider);
    sections.removeDuplicates();
    if (!nearest.second.isEmpty()) {
        return fill("Did you mean %1?", nearest.second);
    }
    if (!namesakes.isEmpty()) {
        return fill("It belongs %1.", namesakes.join(" or "));
    }
    return fill("Correct or remove it. The choices here are %1.",
                (section.isEmpty() ? siblings + sections : siblings).join(", "));
}

} // namespace chargeonce
