#pragma once

#include "models/checks/check.h"

/// Everything that a check can find. Scripts rely on the codes, and docs/checks.md lists them.
namespace chargeonce::flaws {

constexpr Flaw noSignature{
    "no_signature", "The handler accepts any signature",
    "Anyone can mark an order paid, or refunded, without Paystack. Paying customers lose stock to forgers.",
    "Compare x-paystack-signature with the HMAC-SHA512 of the raw body under your secret key, and answer 401 "
    "before anything is stored."};
constexpr Flaw noAmount{
    "no_amount", "The handler accepts any amount",
    "An order ships for a part payment, and its customer is later chased for the rest or has it cancelled.",
    "Fulfill only if the event's amount and currency equal the order's. Compare the event's own, even if you "
    "also ask Paystack to verify."};
constexpr Flaw reserialise{
    "reserialise", "The signature is checked over reserialised JSON",
    "Whenever Paystack's bytes differ from your reprint, a customer pays and gets nothing.",
    "Hash the raw bytes of the request, before they are parsed: express.raw(), php://input or request.body."};
constexpr Flaw crashAfterMarker{
    "crash_after_marker", "The event is recorded, but the order is not fulfilled",
    "The customer pays and gets nothing. Every retry is ignored, because the event counts as handled.",
    "Write the event's record and fulfill the order in one transaction, and answer 200 after it commits. The "
    "shop's log should show the crash."};
constexpr Flaw notFulfilled{
    "not_fulfilled", "A real payment does not fulfill its order", "The customer pays and gets nothing.",
    "Check that the address is the handler's final one, that it has this test account's secret key and "
    "allows "
    "this machine's IP address, and that it writes to the profile's database. Do not let a refused event "
    "block a later one for the same reference."};
constexpr Flaw noDedupe{
    "no_dedupe", "Duplicate events are not recognised",
    "Paystack sends events more than once, so an order is shipped, credited or e-mailed twice.",
    "Insert data.id into a column with a unique constraint, in the transaction that locks and fulfills the "
    "order, and stop if the row was already there."};

constexpr Flaw keyNotRequired{
    "key_not_required", "A request without a key is not refused",
    "A page that forgets the key charges its customer again with each retry, and nobody notices.",
    "Answer 400 to a request that has no Idempotency-Key, before doing any work."};
constexpr Flaw firstCallFails{
    "first_call_fails", "A request with a new key fails", "The customer cannot place the order at all.",
    "Read the shop's log for the cause. If it wants another body or a login, give the check those."};
constexpr Flaw noReplay{
    "no_replay", "A retry does not get the first answer",
    "A customer whose connection drops is charged twice, or is told that a payment which worked has failed.",
    "Store the status and body with the key, and send them back unchanged without doing the work again."};
constexpr Flaw noFingerprint{
    "no_fingerprint", "A key is accepted for another request",
    "A customer who changes the order is charged again, or is told that the change worked when it did not.",
    "Store a hash of the request with the key, and answer 422 when it differs."};
constexpr Flaw checkThenInsert{
    "check_then_insert", "Two requests with one key can both run",
    "A double click charges the customer twice: both requests look for the key before either has stored it.",
    "Claim the key atomically before the work, with INSERT … ON CONFLICT or SET NX, rather than check and "
    "then "
    "insert. The losers wait for the first answer, or get 409."};
constexpr Flaw expiresEarly{"expires_early", "A key is forgotten before its life is over",
                            "A late retry charges the customer a second time.",
                            "Keep keys for their whole life, in a store that does not evict them."};
constexpr Flaw neverExpires{
    "never_expires", "A key outlasts its life",
    "A customer whose app uses a key again much later gets an old answer, and no new order.",
    "Treat a key past its life as new, whether or not it has been purged yet."};

constexpr Flaw secondClickFails{
    "second_click_fails", "The second click on Pay gets an error",
    "A customer who clicks twice sees an error, and gives up or orders again and pays twice.",
    "Paystack refuses to initialize a reference twice. Store the first authorization_url under a lock on the "
    "order, and hand it out again."};
constexpr Flaw twoCheckouts{
    "two_checkouts", "Each click on Pay opens a new checkout",
    "A customer with two tabs, or a double click, can pay for one order twice.",
    "Make the reference from the order's id. Under a lock on the order, initialize once, store the "
    "authorization_url and hand it out again."};

constexpr Flaw eventIdNotUnique{
    "event_id_not_unique", "The event id has no unique constraint",
    "Two copies of a webhook that arrive together both look new, so an order is shipped or credited twice.",
    "Add a unique index on the event id, and let the insert decide which copy is first."};
constexpr Flaw referenceNotIndexed{"reference_not_indexed", "The reference has no index",
                                   "Each webhook reads every order. As the shop grows, paid customers wait, "
                                   "and Paystack times out and retries.",
                                   "Add an index that starts with the reference column."};
constexpr Flaw referencePerAttempt{
    "reference_per_attempt", "Each payment attempt gets a new reference",
    "Paystack cannot tell that two attempts are for one order, so a customer who tries again can pay twice.",
    "Make the reference from the order's id, not at random or from the time, and hand out the first checkout "
    "again. Open another only once verify shows that the first holds no money."};
constexpr Flaw shortKeyLife{
    "short_key_life", "Keys expire before Paystack stops retrying",
    "A retry that comes after its key has gone runs again, and the customer is charged or served twice.",
    "Keep keys for 94 hours: Paystack's 72 hours of retries, and a margin. For a route that only sees "
    "quicker "
    "retries, state its retry_window."};

} // namespace chargeonce::flaws
