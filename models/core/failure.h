#pragma once

#include "models/core/text.h"

#include <tl/expected.hpp>

#include <stdexcept>

namespace chargeonce {

enum class FailureKind {
    Invalid,        ///< The profile, a secret or the person's input is wrong; trying again cannot help.
    Refused,        ///< Understood, and not allowed.
    Busy,           ///< A lock was held elsewhere for too long; nothing changed.
    Unreachable,    ///< A source could not be read; nothing changed.
    OutcomeUnknown, ///< A change was sent and its answer was lost.
    Cancelled,
};

/// Thrown inside the models, and turned into a value by `attempt` before it reaches a page or a command.
/// The message is whole sentences that name the cause and the way out, and never holds a secret.
class Failure : public std::runtime_error {
public:
    Failure(FailureKind kind, const QString& message)
        : std::runtime_error(message.toStdString()), m_kind(kind) {}

    FailureKind kind() const { return m_kind; }
    QString message() const { return toText(what()); }

private:
    FailureKind m_kind;
};

template <class T>
using Result = tl::expected<T, Failure>;

template <class Work>
auto attempt(Work&& work) -> Result<std::invoke_result_t<Work>> {
    try {
        if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
            std::forward<Work>(work)();
            return {};
        } else {
            return std::forward<Work>(work)();
        }
    } catch (const Failure& failure) {
        return tl::unexpected(failure);
    }
}

} // namespace chargeonce
