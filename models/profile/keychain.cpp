#include "models/profile/keychain.h"

#include "models/profile/shop_identity.h"

#include <QEventLoop>
#include <QFileInfo>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTimer>

#include <qt6keychain/keychain.h>

namespace chargeonce {
namespace {

/// Long enough for a person to unlock the keychain; a scheduled command must not wait for ever.
constexpr auto unlockDeadline = 60s;

template <class Job>
Job* jobFor(const QString& entryName) {
    auto* job = new Job("ChargeOnce"); // It deletes itself when it finishes.
    job->setInsecureFallback(false);
    job->setKey(entryName);
    return job;
}

// Both secrets share an entry, so that they are saved together and unlocked once.
QString entryOf(const Profile& profile, const Credentials& credentials) {
    const QJsonObject entry{{"shop", shopEntryName(profile)},
                            {"paystack_key", QString::fromUtf8(credentials.paystackKey.reveal())},
                            {"database_password", QString::fromUtf8(credentials.databasePassword.reveal())}};
    return QString::fromUtf8(QJsonDocument(entry).toJson(QJsonDocument::Compact));
}

Credentials completed(Credentials credentials, const QString& entry) {
    const QJsonDocument saved = QJsonDocument::fromJson(entry.toUtf8());
    if (credentials.paystackKey.isEmpty()) {
        credentials.paystackKey = Secret(saved["paystack_key"].toString().toUtf8());
    }
    if (credentials.databasePassword.isEmpty()) {
        credentials.databasePassword = Secret(saved["database_password"].toString().toUtf8());
    }
    return credentials;
}

bool needsKeychain(const Profile& profile, const Credentials& given) {
    const bool lacksPassword = profile.shopUrl.dialect != Dialect::Sqlite && given.databasePassword.isEmpty();
    return (given.paystackKey.isEmpty() || lacksPassword) && mayHaveKeychain();
}

Result<void> notStored(const QString& reason) {
    return tl::unexpected(
        Failure(FailureKind::Unreachable,
                fill("The secrets could not be saved in a keychain (%1), so they will be asked for at each "
                     "start. To avoid that, set PAYSTACK_SECRET_KEY and CHARGEONCE_DB_PASSWORD.",
                     reason)));
}

void readEntry(const QString& name, QObject* owner, std::function<void(const QString&)> done) {
    auto* job = jobFor<QKeychain::ReadPasswordJob>(name);
    QObject::connect(job, &QKeychain::Job::finished, owner,
                     [job, done = std::move(done)] { done(job->textData()); });
    job->start();
}

void writeEntry(const QString& name, const QString& entry, QObject* owner,
                std::function<void(const Result<void>&)> done) {
    auto* job = jobFor<QKeychain::WritePasswordJob>(name);
    job->setTextData(entry);
    QObject::connect(job, &QKeychain::Job::finished, owner, [job, done = std::move(done)] {
        done(job->error() == QKeychain::NoError ? Result<void>() : notStored(job->errorString()));
    });
    job->start();
}

} // namespace

bool mayHaveKeychain() {
    // Keychains answer on the session bus. Asking without one would try to start a bus.
    if (qEnvironmentVariableIsSet("DBUS_SESSION_BUS_ADDRESS")) {
        return qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS").contains('=');
    }
    return QFileInfo::exists(qEnvironmentVariable("XDG_RUNTIME_DIR") + "/bus");
}

QString whereSecretsGo() {
    const Credentials given = credentialsFromEnvironment();
    if (!given.paystackKey.isEmpty() || !given.databasePassword.isEmpty()) {
        return fill("%1 is set, and comes before anything saved for this shop.",
                    given.paystackKey.isEmpty() ? "CHARGEONCE_DB_PASSWORD" : "PAYSTACK_SECRET_KEY") +
               (mayHaveKeychain() ? " What you type is kept in this desktop's keychain." : "");
    }
    return mayHaveKeychain()
               ? "The key and the password are kept in this desktop's keychain."
               : "This desktop has no keychain, so the key and the password are asked for at each "
                 "start, unless PAYSTACK_SECRET_KEY and CHARGEONCE_DB_PASSWORD are set.";
}

QString overriddenByEnvironment(const Credentials& credentials) {
    const Credentials given = credentialsFromEnvironment();
    const auto differs = [&](Secret Credentials::* secret) {
        return !(given.*secret).isEmpty() && (given.*secret).reveal() != (credentials.*secret).reveal();
    };
    if (!differs(&Credentials::paystackKey) && !differs(&Credentials::databasePassword)) {
        return {};
    }
    return fill("%1 is set to something else, and comes first whenever this shop is opened again. Unset it.",
                differs(&Credentials::paystackKey) ? "PAYSTACK_SECRET_KEY" : "CHARGEONCE_DB_PASSWORD");
}

void findCredentials(const Profile& profile, QObject* owner, std::function<void(const Credentials&)> done) {
    const Credentials given = credentialsFromEnvironment();
    if (!needsKeychain(profile, given)) {
        QTimer::singleShot(0, owner, [given, done = std::move(done)] { done(given); });
        return;
    }
    const auto finish = [given, done = std::move(done)](const QString& entry) {
        done(completed(given, entry));
    };
    readEntry(profile.path, owner, [=](const QString& entry) {
        const QString shop = QJsonDocument::fromJson(entry.toUtf8())["shop"].toString();
        if (shop == shopEntryName(profile)) {
            finish(entry);
        } else if (shop.isEmpty() && !entry.isEmpty()) {
            // 0.2.0 saved it, without saying for which shop.
            storeCredentials(profile, completed({}, entry), owner,
                             [=](const Result<void>& /*stored*/) { finish(entry); });
        } else {
            // The profile has moved, or now describes a shop that must not get the old one's secrets.
            readEntry(shopEntryName(profile), owner, finish);
        }
    });
}

Credentials loadCredentials(const Profile& profile) {
    Credentials credentials = credentialsFromEnvironment();
    if (needsKeychain(profile, credentials)) {
        QEventLoop loop;
        findCredentials(profile, &loop, [&](const Credentials& found) {
            credentials = found;
            loop.quit();
        });
        QTimer::singleShot(unlockDeadline, &loop, &QEventLoop::quit);
        loop.exec();
    }
    return credentials;
}

void storeCredentials(const Profile& profile, const Credentials& credentials, QObject* owner,
                      std::function<void(const Result<void>&)> done) {
    if (!mayHaveKeychain()) {
        QTimer::singleShot(0, owner, [done = std::move(done)] { done(notStored("this desktop has none")); });
        return;
    }
    const QString entry = entryOf(profile, credentials);
    writeEntry(
        profile.path, entry, owner,
        [name = shopEntryName(profile), entry, owner, done = std::move(done)](const Result<void>& stored) {
            if (stored) {
                writeEntry(name, entry, owner, done);
            } else {
                done(stored);
            }
        });
}

QString shopEntryName(const Profile& profile) {
    return fill("shop %1 as %2 at %3", shopIdentity(profile), profile.shopUrl.user,
                profile.paystack.baseUrl.host());
}

void forgetCredentials(const QString& entryName) {
    if (mayHaveKeychain()) {
        jobFor<QKeychain::DeletePasswordJob>(entryName)->start();
    }
}

} // namespace chargeonce
