#pragma once

#include "models/net/http_message.h"

#include <boost/beast/http/basic_parser.hpp>

namespace chargeonce {

/// Has Beast parse one request or response straight into our own records. Trailers are dropped.
template <bool isRequest>
class MessageParser final : public boost::beast::http::basic_parser<isRequest> {
public:
    std::conditional_t<isRequest, ServerRequest, ServerResponse> message;
    bool isHttp11 = false;

private:
    using Error = boost::beast::error_code;
    using Text = boost::beast::string_view;
    static constexpr std::size_t usualHeaderCount = 12;

    static QByteArray bytesOf(Text text) { return {text.data(), static_cast<qsizetype>(text.size())}; }

    void on_request_impl(boost::beast::http::verb /*known*/, [[maybe_unused]] Text method,
                         [[maybe_unused]] Text target, int version, Error& /*error*/) override {
        if constexpr (isRequest) {
            const std::size_t mark = target.find('?');
            message.method = bytesOf(method);
            message.path = bytesOf(target.substr(0, mark));
            message.query = mark == Text::npos ? QByteArray() : bytesOf(target.substr(mark + 1));
        }
        start(version);
    }
    void on_response_impl([[maybe_unused]] int status, Text /*reason*/, int version,
                          Error& /*error*/) override {
        if constexpr (!isRequest) {
            message.status = status;
        }
        start(version);
    }
    void start(int version) {
        isHttp11 = version >= 11;
        message.headers.reserve(usualHeaderCount);
    }
    void on_field_impl(boost::beast::http::field /*known*/, Text name, Text value,
                       Error& /*error*/) override {
        if (!m_hasHeaders) {
            message.headers.emplace_back(bytesOf(name), bytesOf(value));
        }
    }
    void on_header_impl(Error& /*error*/) override { m_hasHeaders = true; }
    std::size_t on_body_impl(Text piece, Error& /*error*/) override {
        message.body.append(piece.data(), static_cast<qsizetype>(piece.size()));
        return piece.size();
    }
    std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text piece, Error& error) override {
        return on_body_impl(piece, error);
    }
    void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, Error& /*error*/) override {}
    void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, Error& /*error*/) override {}
    void on_finish_impl(Error& /*error*/) override {}

    bool m_hasHeaders = false;
};

} // namespace chargeonce
