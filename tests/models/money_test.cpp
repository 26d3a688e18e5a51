#include "models/core/money.h"
#include "tests/support/suite.h"

#include <rapidcheck.h>

using namespace chargeonce;

class MoneyTest : public QObject {
    Q_OBJECT

private slots:
    void readsNumbersAsDatabasesPrintThem() {
        QCOMPARE(parseMinorUnits("19.99", AmountUnit::Major), 1999);
        QCOMPARE(parseMinorUnits("5000", AmountUnit::Major), 500000);
        QCOMPARE(parseMinorUnits("5000.500000000000000000000000000000", AmountUnit::Major), 500050);
        QCOMPARE(parseMinorUnits("1e+06", AmountUnit::Major), 100000000);
        QCOMPARE(parseMinorUnits(" 500000.0 ", AmountUnit::Minor), 500000);
        QCOMPARE(parseMinorUnits("-.05", AmountUnit::Major), -5);
        QCOMPARE(parseMinorUnits("0.000", AmountUnit::Minor), 0);
    }

    void neverRoundsOrGuesses() {
        for (const char* text :
             {"", ".", "-", "1.005", "1,000", "1.2.3", "NaN", "12abc", "1e", "1e999", "1e15"}) {
            QVERIFY2(!parseMinorUnits(text, AmountUnit::Major), text);
        }
        QVERIFY(!parseMinorUnits("10.5", AmountUnit::Minor));
        QVERIFY(!parseMinorUnits("99999999999999999999", AmountUnit::Minor));
    }

    void anyAmountSurvivesPrintingAndReading() {
        QVERIFY(rc::check([] {
            const auto minor = *rc::gen::inRange<std::int64_t>(-9'999'999'999'999'999, 9'999'999'999'999'999);
            const std::string zeros(*rc::gen::inRange(0, 30), '0');
            const QString major = toText(Money{minor, {}}).remove(',').replace("−", "-");
            RC_ASSERT(parseMinorUnits(major.toStdString() + zeros, AmountUnit::Major).value() == minor);
            RC_ASSERT(parseMinorUnits(std::to_string(minor), AmountUnit::Minor).value() == minor);
            RC_ASSERT(!parseMinorUnits(major.toStdString() + zeros + "1", AmountUnit::Major).has_value());
        }));
    }

    void formatsWithItsCurrency() {
        QCOMPARE(toText(Money{500000, Currency::naira()}), "₦5,000.00");
        QCOMPARE(toText(Money{-5, *Currency::parse("kes")}), "−KES\u00a00.05");
    }

    void refusesToMixCurrenciesOrOverflow() {
        const Money naira{INT64_MAX, Currency::naira()};
        VERIFY_CONTAINS(test::failureOf([&] { naira + Money{1, *Currency::parse("USD")}; }).message(), "USD");
        VERIFY_CONTAINS(test::failureOf([&] { naira + naira; }).message(), "too large");
    }
};

CHARGEONCE_SUITE(MoneyTest)
#include "money_test.moc"
