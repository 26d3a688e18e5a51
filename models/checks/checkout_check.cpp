#include "models/checkout/checkout_store.h"
#include "models/checks/check_run.h"
#include "models/checks/flaws.h"
#include "models/checks/suggestions.h"
#include "models/core/collections.h"
#include "models/delivery/signing.h"
#include "models/fulfillment/repair_steps.h"
#include "models/session/session.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace chargeonce {
namespace {

constexpr Duration tokenLife = 10min;
constexpr Duration clockAllowance = 30s;
constexpr int longestRetryAfterSeconds = 5;

/// What one click on Pay was given. Either may be empty.
struct Opened {
    QString reference;
    QString page;

    bool isEmpty() const { return reference.isEmpty() && page.isEmpty(); }
};

QString firstText(const QJsonObject& body, const QStringList& names) {
    for (const QJsonObject& object : {body, body["data"].toObject()}) {
        for (const QString& name : names) {
            if (QString text = object[name].toString(); !text.isEmpty()) {
                return text;
            }
        }
    }
    return {};
}

/// Some endpoints answer 200 to everything, and put the refusal in the body.
bool saysItFailed(const QJsonObject& body) {
    return std::ranges::any_of(QStringList{"ok", "success", "status"},
                               [&](const QString& name) { return !body[name].toBool(true); }) ||
           !body["error"].toString().isEmpty() || !body["error"].toObject().isEmpty() ||
           body["error"].toBool();
}

/// Two answers that point to a login page are alike too, so an address must show that it is a checkout's.
Opened openedBy(const Result<HttpResponse>& answer, const Profile& profile) {
    const auto ifPaystacks = [&](const QString& address) {
        const QUrl url(address);
        return url.host().endsWith(u".paystack.com") ||
                       url.authority() == profile.paystack.baseUrl.authority()
                   ? address
                   : QString();
    };
    if (answer && answer->status / 100 == 3) {
        return {.page = ifPaystacks(QString::fromUtf8(answer->header("location")))};
    }
    const QJsonObject body =
        answer && isSuccess(*answer) ? QJsonDocument::fromJson(answer->body).object() : QJsonObject();
    if (saysItFailed(body)) {
        return {};
    }
    const QString reference = firstText(body, {"reference"});
    const QString address =
        firstText(body, {"authorization_url", "authorizationUrl", "checkout_url", "checkoutUrl", "url"});
    const QString page = reference.isEmpty() ? ifPaystacks(address) : address;
    return {reference, page.isEmpty() ? firstText(body, {"access_code", "accessCode"}) : page};
}

Order chosenOrder(CheckRun& run) {
    if (run.request.order.isEmpty()) {
        if (const auto order = suggestCheckoutOrder(run.session)) {
            return *order;
        }
        throw Failure(FailureKind::Refused, "The shop has no open, unpaid order to check out. Place a test "
                                            "order, and stop before clicking Pay.");
    }
    const auto orders = run.session.shop().ordersById({run.request.order});
    if (orders.empty() || orders.front().state != OrderState::Open) {
        throw Failure(
            FailureKind::Refused,
            fill("The shop has no open order %1. Name one that is waiting to be paid.", run.request.order));
    }
    return orders.front();
}

/// The gateway's token, beside the fields that a shop's own endpoint usually takes.
QByteArray bodyFor(const Order& order, const Credentials& credentials) {
    QJsonObject body{{"order_id", order.id.text()}, {"email", order.email.text()}};
    if (order.total) {
        body["amount"] = static_cast<qint64>(order.total->minor);
        body["currency"] = order.total->currency.code();
    }
    if (!credentials.paystackKey.isEmpty() || !credentials.signingSecret.isEmpty()) {
        body["token"] = QString::fromUtf8(checkoutToken(credentials, order.id, currentTime() + tokenLife));
    }
    return QJsonDocument(body).toJson(QJsonDocument::Compact);
}

class CheckoutCheck {
public:
    explicit CheckoutCheck(CheckRun& run) : m_run(run), m_session(run.session) {}

    void perform() {
        const HttpRequest click = prepare();
        m_run.progress("Clicking Pay twice at once");
        Answers answers = race(m_run, click, 2);
        for (auto& answer : answers) {
            if (answer && answer->status == 409 && !answer->header("retry-after").isEmpty()) {
                m_session.cancellation().sleep(
                    1s * std::clamp(answer->header("retry-after").toInt(), 1, longestRetryAfterSeconds));
                answer = m_run.send(click);
            }
        }
        const Opened first = openedBy(answers.front(), m_session.profile());
        const Opened second = openedBy(answers.back(), m_session.profile());
        if (first.isEmpty() || second.isEmpty()) {
            return judgeMissing(answers, first.isEmpty() && second.isEmpty());
        }
        m_run.step("both_answered").pass(fill("They got %1.", answersText(answers)));
        judgeReferences(first, second);
        judgePages(first, second);
        if (m_run.report.count(CheckOutcome::Failed) == 0 && wasOpenedBefore(Reference(first.reference))) {
            for (const char* code : {"one_reference", "one_url"}) {
                m_run.step(code).leaveUnchecked(
                    fill("Checkout %1 was already open, so the clicks did not race "
                         "to open it. Use an order that has had no checkout.",
                         first.reference));
            }
        }
    }

private:
    HttpRequest prepare() {
        const CheckRequest& request = m_run.request;
        if (request.body && request.order.isEmpty()) {
            HttpRequest click = m_run.post(*request.body);
            m_run.beginChange(m_run.report.target);
            return click;
        }
        const Order order = chosenOrder(m_run);
        HttpRequest click = m_run.post(request.body.value_or(bodyFor(order, m_session.setup().credentials)));
        m_earlier =
            pluck(CheckoutStore(m_session.workspace()).attemptsAt(order.id), &CheckoutAttempt::reference);
        m_run.touchedOrders = {order.id};
        m_run.beginChange(fill("order %1", order.id), statesText({order}));
        return click;
    }

    bool wasOpenedBefore(const Reference& reference) {
        if (reference.isEmpty() || contains(m_earlier, reference)) {
            return !reference.isEmpty();
        }
        if (m_session.setup().credentials.paystackKey.isEmpty()) {
            return false;
        }
        m_run.progress("Asking Paystack when the checkout was opened");
        const auto verified = m_session.paystack().verify(reference);
        return verified && verified->charge.createdAt < m_run.report.startedAt - clockAllowance;
    }

    void judgeMissing(const Answers& answers, bool areBothMissing) {
        for (CheckStep& step : m_run.report.steps) {
            step.leaveUnchecked("There were not two checkouts to compare.");
        }
        CheckStep& step = m_run.step("both_answered");
        if (areBothMissing) {
            step.leaveUnchecked(
                fill("They got %1, with no reference or authorization_url. Give the check the body "
                     "and headers that the Pay button sends, for an unpaid order.",
                     answersText(answers)));
        } else if (std::ranges::any_of(answers,
                                       [](const auto& each) { return !each || wasTurnedAway(*each); })) {
            step.leaveUnchecked(fill("They got %1, so the handler may have seen only one. Check again, with "
                                     "another order.",
                                     answersText(answers)));
        } else {
            step.fail(flaws::secondClickFails, fill("They got %1.", answersText(answers)));
        }
    }

    void judgeReferences(const Opened& first, const Opened& second) {
        CheckStep& step = m_run.step("one_reference");
        if (first.reference != second.reference) {
            step.fail(flaws::twoCheckouts, fill("They got %1 and %2.", first.reference, second.reference));
        } else if (!first.reference.isEmpty()) {
            step.pass(fill("Both got %1.", first.reference));
        } else if (first.page == second.page) {
            step.pass("Both got one payment page, and a page has one reference.");
        } else {
            step.leaveUnchecked("The answers name no reference.");
        }
    }

    void judgePages(const Opened& first, const Opened& second) {
        CheckStep& step = m_run.step("one_url");
        if (first.page != second.page) {
            step.fail(flaws::twoCheckouts, "Each got a payment page of its own.");
        } else if (first.page.isEmpty()) {
            step.leaveUnchecked("The answers have no authorization_url or access_code.");
        } else {
            step.pass("Both got the same page.");
        }
    }

    CheckRun& m_run;
    Session& m_session;
    std::vector<Reference> m_earlier; ///< Of the checkouts that the gateway had opened for the order.
};

} // namespace

void checkCheckout(CheckRun& run) {
    run.aimAt(run.request.url);
    CheckoutCheck(run).perform();
}

} // namespace chargeonce
