#include "models/net/http_client.h"

#include <QHostAddress>

namespace chargeonce {

bool isLoopbackHost(const QString& host) {
    return host.compare(u"localhost", Qt::CaseInsensitive) == 0 || QHostAddress(host).isLoopback();
}

} // namespace chargeonce
