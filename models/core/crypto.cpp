#include "models/core/crypto.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

namespace chargeonce {

QByteArray sha256(QByteArrayView message) {
    QByteArray digest(SHA256_DIGEST_LENGTH, Qt::Uninitialized);
    // Looking the algorithm up takes longer than hashing a small request.
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    if (EVP_Digest(message.data(), message.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr,
                   algorithm, nullptr) != 1) {
        throw std::bad_alloc();
    }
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
