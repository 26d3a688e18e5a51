#include "tests/support/suite.h"
#include "ui/theme/theme.h"

#include <QApplication>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    chargeonce::theme::apply(chargeonce::Appearance::Light);
    return chargeonce::test::runSuite(QApplication::arguments());
}
