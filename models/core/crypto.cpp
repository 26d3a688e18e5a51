#include "models/core/crypto.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

namespace chargeonce {

QByteArray sha256(QByteArrayView message) {
    QByteArray digest(SHA256_DIGEST_LENGTH, Qt::Uninitialized);
    SHA256(reinterpret_cast<const unsigned char*>(message.data()), message.size(),
           reinterpret_cast<unsigned char*>(digest.data()));
    return digest;
}

QByteArray hmacSha512(const Secret& key, QByteArrayView message) {
    QByteArray digest(SHA512_DIGEST_LENGTH, Qt::Uninitialized);
    HMAC(EVP_sha512(), key.reveal().constData(), static_cast<int>(key.reveal().size()),
         reinterpret_cast<const unsigned char*>(message.data()), message.size(),
         reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return digest;
}

bool isSameSecret(QByteArrayView left, QByteArrayView right) {
    return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

} // namespace chargeonce
