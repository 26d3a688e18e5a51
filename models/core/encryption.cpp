#include "models/core/encryption.h"

#include "models/core/crypto.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <memory>
#include <stdexcept>

namespace chargeonce {
namespace {

constexpr int nonceBytes = 12;
constexpr int tagBytes = 16;

using Cipher = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;
enum class Direction { Decrypt, Encrypt };

unsigned char* bytesOf(QByteArray& bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

void require(int result) {
    if (result != 1) {
        throw std::runtime_error("OpenSSL could not run AES-256-GCM.");
    }
}

/// Transforms `text` in place. The tag is left to the caller.
Cipher transform(Direction direction, QByteArray key, QByteArray nonce, QByteArray& text) {
    static const EVP_CIPHER* const algorithm = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
    Cipher cipher(EVP_CIPHER_CTX_new(), &EVP_CIPHER_CTX_free);
    require(cipher ? EVP_CipherInit_ex2(cipher.get(), algorithm, bytesOf(key), bytesOf(nonce),
                                        static_cast<int>(direction), nullptr)
                   : 0);
    int length = 0;
    unsigned char* bytes = bytesOf(text);
    require(EVP_CipherUpdate(cipher.get(), bytes, &length, bytes, static_cast<int>(text.size())));
    return cipher;
}

int finish(const Cipher& cipher) {
    unsigned char none = 0;
    int length = 0;
    return EVP_CipherFinal_ex(cipher.get(), &none, &length);
}

} // namespace

QByteArray encrypt(const Secret& secret, const char* purpose, const QByteArray& plain) {
    QByteArray nonce(nonceBytes, 0);
    QByteArray tag(tagBytes, 0);
    QByteArray text = plain;
    require(RAND_bytes(bytesOf(nonce), nonceBytes));
    const Cipher cipher = transform(Direction::Encrypt, hmacSha512(secret, purpose), nonce, text);
    require(finish(cipher));
    require(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_GET_TAG, tagBytes, tag.data()));
    return nonce + tag + text;
}

std::optional<QByteArray> decrypt(const Secret& secret, const char* purpose, const QByteArray& encrypted) {
    if (encrypted.size() < nonceBytes + tagBytes) {
        return std::nullopt;
    }
    QByteArray tag = encrypted.mid(nonceBytes, tagBytes);
    QByteArray text = encrypted.mid(nonceBytes + tagBytes);
    const Cipher cipher =
        transform(Direction::Decrypt, hmacSha512(secret, purpose), encrypted.left(nonceBytes), text);
    require(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_SET_TAG, tagBytes, tag.data()));
    return finish(cipher) == 1 ? std::optional(text) : std::nullopt;
}

} // namespace chargeonce
