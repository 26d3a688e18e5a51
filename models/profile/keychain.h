#pragma once

#include "models/core/failure.h"
#include "models/profile/credentials.h"

#include <QObject>

namespace chargeonce {

// A profile's secrets live in the desktop's keychain or the environment, and never fall back to a file.
// These run on the main thread. Each `done` is called later, and not at all once `owner` is gone.

/// The environment's secrets, with the keychain's for any it lacks. What neither has is empty.
void findCredentials(const Profile& profile, QObject* owner, std::function<void(const Credentials&)> done);
/// `findCredentials` for a command, which can wait. It returns at once where there is no keychain.
Credentials loadCredentials(const Profile& profile);

/// Fails with the reason where there is no keychain, or it stays locked.
void storeCredentials(const Profile& profile, const Credentials& credentials, QObject* owner,
                      std::function<void(const Result<void>&)> done);
/// Secrets are saved under the profile's path, and under this name for the shop, its login and its Paystack
/// address, which a moved profile finds.
QString shopEntryName(const Profile& profile);
void forgetCredentials(const QString& entryName);

/// False where there is certainly no keychain, as on a server.
bool mayHaveKeychain();
/// What becomes of secrets that are typed in, for the person typing them.
QString whereSecretsGo();
/// A warning if the environment will take the place of `credentials` at the next start; otherwise empty.
QString overriddenByEnvironment(const Credentials& credentials);

} // namespace chargeonce
