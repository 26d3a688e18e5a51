#pragma once

#include "models/core/crypto.h"

#include <string>

// What is hashed to tell requests and callers apart. Stored keys hold these hashes, so none of it may change.
namespace chargeonce::identity {

/// With its length in front, no part can be mistaken for the start or the end of another.
inline std::string frameOf(char tag, std::size_t length) {
    return tag + std::to_string(length) + ':';
}

inline void appendFramed(std::string& form, char tag, QByteArrayView content) {
    form.append(frameOf(tag, content.size())).append(content.data(), content.size());
}

inline std::string framed(char tag, QByteArrayView content) {
    std::string form;
    appendFramed(form, tag, content);
    return form;
}

inline QString hashText(const std::string& content) {
    return QString::fromLatin1(sha256(content).toHex());
}

} // namespace chargeonce::identity
