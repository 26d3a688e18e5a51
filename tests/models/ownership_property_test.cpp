#include "models/core/collections.h"
#include "models/domain/eligibility.h"
#include "models/domain/refund_ruling.h"
#include "models/fulfillment/rerun.h"
#include "models/refund/refund.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <random>

using namespace chargeonce;
using namespace chargeonce::test;
using enum OrderState;

namespace {

/// A shop in which the test knows what ChargeOnce cannot: which purchase each payment was made for.
/// Ids overlap with a second shop's on the same account, guests share addresses, rows are lost, references
/// are overwritten, and prices change between two links.
class KnownShop {
public:
    struct Purchase {
        OrderId order; ///< Empty if its row is lost, or it is the second shop's.
        std::int64_t price = 0;
    };

    KnownShop(unsigned seed, int size) : m_random(seed) {
        for (int id = 1; id <= size; ++id) {
            addPurchase(id, false);
            if (oneIn(3)) {
                addPurchase(1 + below(size), true);
            }
        }
    }

    Evidence evidence;
    std::vector<Purchase> purchases;
    std::map<Reference, std::size_t> purchaseOf;

    /// What the purchase's own payments hold.
    std::int64_t heldFor(std::size_t purchase) const {
        std::int64_t held = 0;
        for (const Charge& charge : evidence.charges) {
            held += purchaseOf.at(charge.reference) == purchase ? charge.held().minor : 0;
        }
        return held;
    }

    /// Refunds the charge, and tells whether its purchase could do without it.
    bool refund(const Reference& reference, Money amount) {
        const std::size_t purchase = purchaseOf.at(reference);
        std::ranges::find(evidence.charges, reference, &Charge::reference)
            ->refunds.push_back({.amountMinor = amount.minor, .status = "pending"});
        return heldFor(purchase) >= purchases[purchase].price - 1;
    }

    bool isPaidWithOwnMoney(const Order& order, const Reference& through) const {
        const std::size_t purchase = purchaseOf.at(through);
        return purchases[purchase].order == order.id && heldFor(purchase) >= order.total->minor - 1;
    }

private:
    int below(int bound) { return static_cast<int>(m_random() % static_cast<unsigned>(bound)); }
    bool oneIn(int count) { return below(count) == 0; }

    void addPurchase(int id, bool isOtherShops) {
        // The two shops have different customers, but guests of both use the same addresses.
        const QString person = fill(isOtherShops ? "other%1" : "buyer%1", below(6));
        const bool isGuest = oneIn(3);
        const QString address = isGuest ? std::array{"guest@example.com", "pos_1@paystack.com"}.at(below(2))
                                        : person + "@example.com";
        const std::int64_t cost = oneIn(3) ? 300'000 : price;
        const Duration age = day + below(40) * 4min;
        const bool hasRow = !isOtherShops && !oneIn(6);
        purchases.push_back({hasRow ? OrderId(toText(id)) : OrderId(), cost});

        std::vector<Reference> references;
        for (int count = 1 + below(3); count > 0; --count) {
            const std::int64_t amount =
                std::array<std::int64_t, 6>{cost, cost, cost, cost - 1, cost / 2, cost + 200'000}.at(
                    below(6));
            const int serial = static_cast<int>(evidence.charges.size());
            Charge charge =
                makeCharge(oneIn(2) ? fill("T%1x", serial) : fill("%1_%2", id, 1'700'000'000 + serial),
                           {oneIn(5) ? "abandoned" : "success", amount, age - below(30) * 1min,
                            !isGuest && oneIn(8) ? "old." + address : address});
            charge.cardSignature = charge.tookMoney() && !oneIn(4) ? "SIG_" + person : QString();
            charge.metadataOrderId = OrderId(oneIn(3) ? QString() : toText(id));
            purchaseOf[charge.reference] = purchases.size() - 1;
            references.push_back(charge.reference);
            evidence.charges.push_back(std::move(charge));
        }
        if (hasRow) {
            evidence.orders.push_back(
                makeOrder(id, oneIn(4) ? QString() : references.back().text(),
                          {oneIn(2) ? Open : Fulfilled, cost, age, oneIn(5) ? QString() : address}));
        }
    }

    std::mt19937 m_random;
};

const MatchingSettings settings{.placeholderEmails = {"guest@example.com"}};

} // namespace

class OwnershipPropertyTest : public QObject {
    Q_OBJECT

    const Matcher m_matcher{settings};

    RefundRuling rule(const Charge& charge, const Evidence& evidence) const {
        return ruleOnRefund(charge.reference, evidence, {{m_matcher}, ago(0s)});
    }

private slots:
    /// Several people act on one view of the shop, and then again on what they left.
    void noNeededPaymentIsRefunded() {
        int refunds = 0;
        for (unsigned seed = 0; seed < 500; ++seed) {
            KnownShop shop(seed, 8);
            for (int round = 0; round < 2; ++round) {
                const Evidence view = shop.evidence;
                for (const Charge& charge : view.charges) {
                    if (const RefundRuling ruling = rule(charge, view);
                        ruling.ground == RefundGround::Surplus) {
                        QVERIFY2(shop.refund(charge.reference, ruling.amount),
                                 qPrintable(fill("seed %1, %2", seed, charge.reference)));
                        ++refunds;
                    }
                }
            }
        }
        QCOMPARE_GT(refunds, 500);
    }

    void noOrderIsFulfilledWithAnothersMoney() {
        int fulfilled = 0;
        int heldBack = 0;
        for (unsigned seed = 0; seed < 500; ++seed) {
            const KnownShop shop(seed, 8);
            const Ties ties(shop.evidence, {m_matcher});
            for (const Charge& charge : shop.evidence.charges) {
                const Eligibility result =
                    checkEligibility(charge.reference, &charge, ties, Oversight::Unattended);
                heldBack += result.outcome == RepairOutcome::WeakTie ? 1 : 0;
                for (const Order& order : result.due) {
                    for (const Reference& needed : result.needed) {
                        QVERIFY2(shop.isPaidWithOwnMoney(order, needed),
                                 qPrintable(fill("seed %1, %2", seed, needed)));
                    }
                    ++fulfilled;
                }
            }
        }
        QCOMPARE_GT(fulfilled, 500);
        QCOMPARE_GT(heldBack, 50);
    }

    /// The same through a real database and Paystack's API, for someone who confirms without typing anything.
    void theCommandsKeepBothPromises() {
        int changes = 0;
        for (unsigned seed = 1; seed <= 3; ++seed) {
            KnownShop known(seed, 12);
            DefaultShop shop;
            shop.setup.profile.matching = settings;
            shop.put(known.evidence);
            shop.scanned();
            Session session(shop.setup);
            for (const Reference& reference : pluck(known.evidence.charges, &Charge::reference)) {
                const auto refund = attempt([&] { return refundCharge(session, reference, {"test"}); });
                if (refund && refund->canGoAhead()) {
                    QVERIFY2(known.refund(reference, refund->ruling.amount), qPrintable(reference.text()));
                    ++changes;
                }
                const auto repair = attempt([&] { return rerunFulfillment(session, reference, "test"); });
                if (repair && repair->outcome == RepairOutcome::Fulfilled) {
                    QVERIFY2(known.isPaidWithOwnMoney(repair->orders.front(), reference),
                             qPrintable(reference.text()));
                    ++changes;
                }
            }
        }
        QCOMPARE_GT(changes, 8);
    }
};

CHARGEONCE_SUITE(OwnershipPropertyTest)
#include "ownership_property_test.moc"
