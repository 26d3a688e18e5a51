#include "models/keys/key_caller.h"
#include "tests/support/suite.h"

using namespace chargeonce;

namespace {

QString caller(const HeaderList& headers, const CallerSource& source = {}) {
    return KeyCaller(headers, source).hash();
}

/// A first request with these cookies, and the answer that it got.
class Answered {
public:
    Answered(const QByteArray& cookies, const QByteArrayList& setCookies, CallerSource source = {})
        : m_source(std::move(source)) {
        ServerResponse answer;
        for (const QByteArray& line : setCookies) {
            answer.headers.emplace_back("set-cookie", line);
        }
        stored = KeyCaller({{"Cookie", cookies}}, m_source).hashAfter(answer);
    }

    bool knows(const QByteArray& cookies) const {
        return KeyCaller({{"Cookie", cookies}}, m_source).matches(stored);
    }

    QString stored;

private:
    CallerSource m_source;
};

} // namespace

class KeyCallerTest : public QObject {
    Q_OBJECT

private slots:
    void credentialsCountAndThenCookiesDoNot() {
        for (const QByteArray name : {"Authorization", "X-Api-Key", "Api-Key", "apikey", "X_API_KEY",
                                      "X-Auth-Token", "X-Access-Token", "Ocp-Apim-Subscription-Key"}) {
            QVERIFY2(caller({{name, "ada"}}) != caller({{name, "ben"}}), name);
            QCOMPARE(caller({{name, "ada"}, {"Cookie", "x=1"}}), caller({{name.toLower(), "ada"}}));
        }
        QVERIFY(caller({{"Authorization", "a"}, {"X-Api-Key", "1"}}) !=
                caller({{"Authorization", "a"}, {"X-Api-Key", "2"}}));
        QCOMPARE(caller({{"Authorization", "a"}, {"X-Api-Key", "1"}}),
                 caller({{"X-Api-Key", "1"}, {"Authorization", "a"}}));
        QVERIFY(caller({{"X-Api-Key", ""}, {"Cookie", "x=1"}}) !=
                caller({{"X-Api-Key", ""}, {"Cookie", "x=2"}}));
    }

    void whatManyCallersShareCountsBesideTheirCookies() {
        for (const QByteArray name : {"X-Tenant-Id", "X-Client-Id", "X-Publishable-Api-Key", "Cart-Token"}) {
            QVERIFY2(caller({{name, "1"}}) != caller({{name, "2"}}), name);
            QVERIFY2(caller({{name, "1"}, {"Cookie", "x=1"}}) != caller({{name, "1"}, {"Cookie", "x=2"}}),
                     name);
        }
    }

    void whatARetryRenewsDoesNotCount() {
        for (const QByteArray name :
             {"X-Request-Id", "X-CSRF-Token", "X-XSRF-TOKEN", "X-Recaptcha-Token", "RequestVerificationToken",
              "traceparent", "User-Agent", "Idempotency-Key"}) {
            QCOMPARE(caller({{name, "1"}, {"Cookie", "a=1; b=2"}}), caller({{"Cookie", "b=2;a=1"}}));
        }
    }

    void theHostCountsWithoutItsPort() {
        QCOMPARE(caller({{"Host", "Shop.Example.:8080"}}), caller({{"Host", "shop.example"}}));
        QCOMPARE(caller({{"Host", "[::1]:8080"}}), caller({{"Host", "[::1]"}}));
        QCOMPARE(caller({{"Host", "a:1"}, {"X-Forwarded-Host", "a:2"}}), caller({{"Host", "a"}}));
        QVERIFY(caller({{"Host", "[::1]"}}) != caller({{"Host", "[::2]"}}));
        QVERIFY(caller({{"Host", "gateway"}, {"X-Forwarded-Host", "a"}}) !=
                caller({{"Host", "gateway"}, {"X-Forwarded-Host", "b"}}));
        const CallerSource tenant{.header = "X-Tenant"};
        QVERIFY(caller({{"Host", "a"}, {"X-Tenant", "1"}}, tenant) !=
                caller({{"Host", "b"}, {"X-Tenant", "1"}}, tenant));
    }

    void aRouteMayNameWhatCounts() {
        const CallerSource session{.cookie = "sid"};
        QCOMPARE(caller({{"Cookie", "ad=1; sid=7"}}, session),
                 caller({{"Cookie", "sid=7; xsid=2"}}, session));
        QVERIFY(caller({{"Cookie", "sid=7"}}, session) != caller({{"Cookie", "sid=8"}}, session));
        QVERIFY(caller({{"Cookie", "ad=1"}}, session) != caller({{"Cookie", "ad=2"}}, session));
        const CallerSource tenant{.header = "X-Tenant"};
        QCOMPARE(caller({{"X-Tenant", "1"}, {"Authorization", "a"}}, tenant),
                 caller({{"x-tenant", "1"}}, tenant));
        QVERIFY(caller({{"Authorization", "a"}}, tenant) != caller({{"Authorization", "b"}}, tenant));
    }

    void theAnswersCookiesAreTheSameCaller() {
        const Answered first("sid=ada; cart=3; lang=en",
                             {"sid=ada2; Path=/; HttpOnly",
                              "cart=deleted; expires=Thu, 01 Jan 1970 00:00:01 GMT",
                              R"(note="a b"; Max-Age=60; Path=/thanks)"});
        for (const QByteArray same : {"sid=ada; cart=3; lang=en", R"(lang=en; sid=ada2; note="a b")",
                                      "lang=en; sid=ada2", "sid=ada2; cart=3; lang=en"}) {
            QVERIFY2(first.knows(same), same);
        }
        for (const QByteArray other : {"", "lang=en", "sid=ben; lang=en", "sid=ada2; lang=fr",
                                       "sid=ada2; lang=en; cart=4", "sid=ada2; lang=en; more=1"}) {
            QVERIFY2(!first.knows(other), other);
        }
        QVERIFY(!first.stored.contains("ada2"));
    }

    void aFirstVisitAndASignOut() {
        const Answered visit("", {"sid=ada"});
        QVERIFY(visit.knows("") && visit.knows("sid=ada") && !visit.knows("sid=ben"));
        const Answered signOut("sid=ada", {"sid=; Max-Age=0"});
        QVERIFY(signOut.knows("sid=ada") && !signOut.knows(""));
        const Answered emptied("sid=ada; cart=3", {"cart=; Max-Age=0"});
        QVERIFY(emptied.knows("sid=ada") && !emptied.knows("sid=ben"));
    }

    void whatIsLeftAfterASignOutIsNobody() {
        for (const QByteArray name : {"session", "me"}) {
            for (const QByteArray ending : {"=; Max-Age=0", "=", "=deleted"}) {
                const Answered signOut(name + "=ada; lang=en", {name + ending, "flash=bye"});
                QVERIFY(signOut.knows(name + "=ada; lang=en"));
                QVERIFY(!signOut.knows("lang=en") && !signOut.knows("lang=en; flash=bye"));
                QVERIFY(!signOut.knows(name + "=; lang=en") && !signOut.knows(name + "=deleted; lang=en"));
            }
        }
        QVERIFY(!Answered("sid=ada; lang=en", {"sid=; Max-Age=0"}, {.cookie = "sid"}).knows("lang=en"));
        const Answered replaced("guest=ada; lang=en", {"guest=; Max-Age=0", "session=new"});
        QVERIFY(replaced.knows("session=new; lang=en") && !replaced.knows("lang=en"));
    }

    void whatASignInProxyAddsCounts() {
        for (const QByteArray name :
             {"Cf-Access-Jwt-Assertion", "X-Goog-IAP-JWT-Assertion", "X-Amzn-Oidc-Data",
              "X-MS-CLIENT-PRINCIPAL-NAME", "X-Forwarded-Client-Cert", "X-Userinfo"}) {
            QVERIFY2(caller({{name, "ada"}}) != caller({{name, "ben"}}), name);
        }
    }

    void anEmptyCredentialHidesNoCookies() {
        for (const QByteArray value : {"", "Bearer", "Bearer ", "Bearer null", "bearer  undefined", "null"}) {
            for (const CallerSource& source : {CallerSource(), CallerSource{.header = "Authorization"}}) {
                QVERIFY2(caller({{"Authorization", value}, {"Cookie", "x=1"}}, source) !=
                             caller({{"Authorization", value}, {"Cookie", "x=2"}}, source),
                         value);
            }
        }
    }

    void aNamedCookieMayBeSetToo() {
        const CallerSource session{.cookie = "sid"};
        const Answered renewed("sid=ada; seen=1", {"sid=ada2", "seen=2"}, session);
        QVERIFY(renewed.knows("sid=ada2; seen=9") && renewed.knows("sid=ada") && !renewed.knows("sid=ben"));
        const Answered begun("seen=1", {"sid=ada"}, session);
        QVERIFY(begun.knows("seen=1") && begun.knows("seen=2; sid=ada"));
        QVERIFY(!begun.knows("") && !begun.knows("seen=2") && !begun.knows("sid=ben"));
    }

    void cookiesLetNobodyPastOtherCredentials() {
        const ServerResponse answer{.headers = {{"Set-Cookie", "sid=1"}}};
        const QString signedIn = KeyCaller({{"X-Api-Key", "ada"}}, {}).hashAfter(answer);
        QVERIFY(KeyCaller({{"X-Api-Key", "ada"}, {"Cookie", "sid=1"}}, {}).matches(signedIn));
        QVERIFY(!KeyCaller({{"X-Api-Key", "ben"}, {"Cookie", "sid=1"}}, {}).matches(signedIn));
        const QString visited = KeyCaller({{"Host", "a"}}, {}).hashAfter(answer);
        QVERIFY(!KeyCaller({{"Host", "b"}, {"Cookie", "sid=1"}}, {}).matches(visited));
    }
};

CHARGEONCE_SUITE(KeyCallerTest)
#include "key_caller_test.moc"
