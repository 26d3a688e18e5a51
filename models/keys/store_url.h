#pragma once

class QUrl;

namespace chargeonce {

/// Whether open_key_store.cpp lists a key store for the URL's scheme.
bool namesKeyStore(const QUrl& url);

} // namespace chargeonce
