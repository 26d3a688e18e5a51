#include "models/profile/credentials.h"

#include "models/core/failure.h"

namespace chargeonce {
namespace {

[[noreturn]] void refuseKey(const QString& cause) {
    throw Failure(FailureKind::Invalid,
                  cause + " Copy the secret key (sk_test_… or sk_live_…) from Settings, API Keys & Webhooks "
                          "in Paystack's dashboard.");
}

} // namespace

Credentials credentialsFromEnvironment() {
    return {.paystackKey = Secret(qgetenv("PAYSTACK_SECRET_KEY").trimmed()),
            .databasePassword = Secret(qgetenv("CHARGEONCE_DB_PASSWORD")),
            .webhookSecret = Secret(qgetenv("CHARGEONCE_WEBHOOK_SECRET").trimmed()),
            .signingSecret = Secret(qgetenv("CHARGEONCE_SIGNING_SECRET").trimmed())};
}

Mode modeOfKey(const Secret& key) {
    const QByteArray& bytes = key.reveal();
    if (bytes.startsWith("pk_")) {
        refuseKey("That is a public key, which cannot read transactions.");
    }
    if (bytes.startsWith("whsec_")) {
        refuseKey("That is a webhook signing secret, which cannot read transactions.");
    }
    // The key goes into a header, where a line break would start another one.
    if (!std::ranges::all_of(bytes, [](char c) { return c > ' ' && c <= '~'; })) {
        refuseKey("The Paystack key holds a space, a line break or another character that no key has.");
    }
    for (const auto& mode : namesOf(Mode{})) {
        const QByteArray infix = QByteArray("_") + mode.code + '_';
        if (bytes.startsWith("sk" + infix) || bytes.startsWith("rk" + infix)) {
            return mode.value;
        }
    }
    refuseKey("That is not a Paystack secret key.");
}

void requireKeyOfMode(const Secret& key, Mode mode) {
    if (key.isEmpty()) {
        throw Failure(FailureKind::Invalid, "There is no Paystack key for this profile. Set "
                                            "PAYSTACK_SECRET_KEY, or save the key from the console.");
    }
    const Mode found = modeOfKey(key);
    if (found != mode) {
        throw Failure(FailureKind::Invalid,
                      fill("The Paystack key is a %1 key, and this profile is in %2 mode. Use the account's "
                           "%2 key, or a separate profile with paystack.mode = \"%1\".",
                           codeOf(found), codeOf(mode)));
    }
}

} // namespace chargeonce
