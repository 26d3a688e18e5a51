#include "models/net/http_client.h"

#include "models/core/failure.h"
#include "models/core/version.h"

#include <curl/curl.h>

namespace chargeonce {
namespace {

constexpr qsizetype maxBodyBytes = 64LL * 1024 * 1024;
constexpr long connectTimeoutMs = 10'000;
constexpr int cancellationPollMs = 50;

std::size_t appendBody(char* bytes, std::size_t /*one*/, std::size_t size, void* target) {
    QByteArray& body = static_cast<HttpResponse*>(target)->body;
    body.append(bytes, static_cast<qsizetype>(size));
    return body.size() > maxBodyBytes ? 0 : size;
}

std::size_t appendHeader(char* bytes, std::size_t /*one*/, std::size_t size, void* target) {
    const QByteArray line(bytes, static_cast<qsizetype>(size));
    if (const auto colon = line.indexOf(':'); colon > 0) {
        static_cast<HttpResponse*>(target)->headers[line.left(colon).toLower()] =
            line.mid(colon + 1).trimmed();
    }
    return size;
}

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList toHeaderList(const QList<QByteArray>& headers) {
    curl_slist* list = curl_slist_append(nullptr, "Expect:");
    for (const QByteArray& header : headers) {
        list = curl_slist_append(list, header.constData());
    }
    return {list, &curl_slist_free_all};
}

void configure(CURL* transfer, const HttpRequest& request) {
    curl_easy_setopt(transfer, CURLOPT_URL, request.url.toEncoded().constData());
    curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(transfer, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, qUtf8Printable("ChargeOnce/" + version()));
    curl_easy_setopt(transfer, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT_MS, connectTimeoutMs);
    curl_easy_setopt(transfer, CURLOPT_TIMEOUT_MS,
                     static_cast<long>(std::max(request.deadline, {1ms}) / 1ms));
    if (request.bypassesProxy || isLoopbackHost(request.url.host())) {
        curl_easy_setopt(transfer, CURLOPT_PROXY, "");
    }
    if (!request.authorities.isEmpty()) {
        curl_easy_setopt(transfer, CURLOPT_CAINFO, qUtf8Printable(request.authorities));
    }
    if (!request.trustsSystemAuthorities) {
        curl_easy_setopt(transfer, CURLOPT_CAPATH, nullptr);
    }
    if (request.body) {
        curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, request.body->constData());
        curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body->size()));
        // libcurl sends again by itself when a reused connection dies, or an HTTP/2 stream is refused.
        curl_easy_setopt(transfer, CURLOPT_FRESH_CONNECT, 1L);
        curl_easy_setopt(transfer, CURLOPT_FORBID_REUSE, 1L);
        curl_easy_setopt(transfer, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    }
}

} // namespace

struct HttpClient::Handles {
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> pool{curl_multi_init(), &curl_multi_cleanup};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> transfer{curl_easy_init(), &curl_easy_cleanup};

    CURLcode perform(const Cancellation& cancellation) const {
        curl_multi_add_handle(pool.get(), transfer.get());
        int running = 1;
        while (curl_multi_perform(pool.get(), &running) == CURLM_OK && running > 0 &&
               !cancellation.isRequested()) {
            curl_multi_poll(pool.get(), nullptr, 0, cancellationPollMs, nullptr);
        }
        int queued = 0;
        const CURLMsg* done = curl_multi_info_read(pool.get(), &queued);
        const CURLcode result = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
        curl_multi_remove_handle(pool.get(), transfer.get());
        return result;
    }
};

QByteArray HttpResponse::header(const QByteArray& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? QByteArray() : found->second;
}

HttpClient::HttpClient(const Cancellation& cancellation) : m_cancellation(cancellation) {
    [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    m_handles = std::make_unique<Handles>();
}

HttpClient::~HttpClient() = default;

HttpResponse HttpClient::send(const HttpRequest& request) {
    m_cancellation.check();
    CURL* transfer = m_handles->transfer.get();
    HttpResponse response;
    const HeaderList headers = toHeaderList(request.headers);
    curl_easy_reset(transfer);
    configure(transfer, request);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, &appendBody);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &response);
    curl_easy_setopt(transfer, CURLOPT_HEADERFUNCTION, &appendHeader);
    curl_easy_setopt(transfer, CURLOPT_HEADERDATA, &response);

    const CURLcode result = m_handles->perform(m_cancellation);
    long status = 0;
    long sentBytes = 0;
    curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer, CURLINFO_REQUEST_SIZE, &sentBytes);
    response.isCutShort = request.mayBeCutShort && !response.body.isEmpty() &&
                          (result == CURLE_WRITE_ERROR || result == CURLE_OPERATION_TIMEDOUT);
    if (result == CURLE_OK || response.isCutShort) {
        response.status = static_cast<int>(status);
        return response;
    }
    const QString host = request.url.adjusted(QUrl::RemoveUserInfo).authority();
    if (request.body && sentBytes > 0) {
        throw Failure(
            FailureKind::OutcomeUnknown,
            fill("The request to %1 went out, but no answer came (%2).", host, curl_easy_strerror(result)));
    }
    m_cancellation.check();
    throw Failure(FailureKind::Unreachable,
                  fill("%1 did not answer (%2).", host, curl_easy_strerror(result)));
}

} // namespace chargeonce
