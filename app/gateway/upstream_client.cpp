#include "app/gateway/upstream_client.h"

#include "app/gateway/proxy_headers.h"
#include "models/core/failure.h"

#include <curl/curl.h>

namespace chargeonce {
namespace {

using Steady = std::chrono::steady_clock;
using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

constexpr long connectTimeoutMs = 10'000;
constexpr int pollMs = 100;
constexpr qsizetype maxResponseHeaderBytes = 64L * 1024;
/// Shorter than servers keep an idle connection, so that one is hardly ever closed under a request.
constexpr long reuseWithinSeconds = 1;

/// One request's progress, which libcurl's callbacks move on. None of them may throw.
struct Transfer {
    Caller& caller;
    qsizetype holdBytes;
    Duration timeout;
    Steady::time_point deadline = Steady::now() + timeout;
    UpstreamAnswer answer;
    qsizetype headerBytes = 0;
    bool wasSent = false;
    bool hasHeaders = false;

    /// libcurl would send again by itself when a reused connection dies.
    int allowSending() { return std::exchange(wasSent, true) ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK; }

    bool takeHeaderLine(const QByteArray& written) {
        ServerResponse& response = answer.response;
        const QByteArray line = written.trimmed();
        if (hasHeaders) {
            return true; // A trailer.
        }
        if (line.isEmpty()) {
            hasHeaders = response.status >= 200;
            dropHopByHopHeaders(response.headers);
        } else if (line.startsWith("HTTP/")) {
            response = {.status = line.split(' ').value(1).toInt()};
        } else if (!written.startsWith(line) && !response.headers.empty()) {
            response.headers.back().second += ' ' + line;
        } else if (const auto colon = line.indexOf(':'); colon > 0) {
            response.headers.emplace_back(line.left(colon).trimmed(), line.mid(colon + 1).trimmed());
        }
        headerBytes += written.size();
        return headerBytes <= maxResponseHeaderBytes && !line.contains('\r');
    }

    bool takeBody(const QByteArray& bytes) {
        bool isHeard = true;
        if (answer.transit == Transit::Streamed) {
            isHeard = caller.send(bytes);
        } else if (answer.response.body.append(bytes).size() > holdBytes) {
            answer.transit = Transit::Streamed;
            isHeard = caller.begin(answer.response);
        }
        if (answer.transit == Transit::Streamed) {
            deadline = Steady::now() + timeout;
        }
        return isHeard;
    }
};

template <bool (Transfer::*take)(const QByteArray&)>
std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* transfer) {
    return (static_cast<Transfer*>(transfer)->*take)(QByteArray(bytes, static_cast<qsizetype>(size))) ? size
                                                                                                      : 0;
}

int beforeSending(void* transfer, char* /*remote*/, char* /*local*/, int /*remotePort*/, int /*localPort*/) {
    return static_cast<Transfer*>(transfer)->allowSending();
}

CurlList headerLines(const ServerRequest& request, const QUrl& upstream) {
    curl_slist* list = nullptr;
    // A name with no value keeps libcurl from adding that header; with ";" it sends an empty one.
    for (const QByteArray name : {"Accept", "Content-Type", "Expect"}) {
        if (headerValues(request.headers, name).isEmpty()) {
            list = curl_slist_append(list, (name + ':').constData());
        }
    }
    for (const auto& [name, value] : request.headers) {
        // An HTTPS host answers to the name on its certificate.
        if (upstream.scheme() != u"https" || !isSameHeaderName(name, "Host")) {
            list = curl_slist_append(list, (value.isEmpty() ? name + ';' : name + ": " + value).constData());
        }
    }
    return {list, &curl_slist_free_all};
}

void setUpstream(CURL* handle, const GatewaySettings& settings) {
    curl_easy_setopt(handle, CURLOPT_URL, settings.upstream.toEncoded().constData());
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    curl_easy_setopt(handle, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, connectTimeoutMs);
    curl_easy_setopt(handle, CURLOPT_MAXAGE_CONN, reuseWithinSeconds);
    // With a file of authorities alone, libcurl reads it once and not for each connection.
    curl_easy_setopt(handle, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    if (!settings.upstreamCa.isEmpty()) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, settings.upstreamCa.toUtf8().constData());
    }
}

void setRequest(CURL* handle, const ServerRequest& request, const QUrl& upstream) {
    QByteArray target = upstream.path(QUrl::FullyEncoded).toUtf8();
    target.chop(target.endsWith('/') ? 1 : 0);
    target += request.query.isEmpty() ? request.path : request.path + '?' + request.query;
    curl_easy_setopt(handle, CURLOPT_REQUEST_TARGET, target.constData());
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.constData());
    if (request.method == "HEAD") {
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    } else if (request.method != "GET" || !request.body.isEmpty()) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.constData());
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
        // On a connection of its own, a change cannot be lost to one that the upstream is just closing.
        curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, 1L);
        curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, 1L);
    }
}

} // namespace

struct UpstreamClient::Handles {
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> pool{curl_multi_init(), &curl_multi_cleanup};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), &curl_easy_cleanup};

    CURLcode perform(const Transfer& transfer, const std::stop_token& stop) const {
        curl_multi_add_handle(pool.get(), easy.get());
        int running = 1;
        while (curl_multi_perform(pool.get(), &running) == CURLM_OK && running > 0 &&
               !stop.stop_requested() && Steady::now() < transfer.deadline) {
            curl_multi_poll(pool.get(), nullptr, 0, pollMs, nullptr);
        }
        int queued = 0;
        const CURLMsg* done = curl_multi_info_read(pool.get(), &queued);
        const CURLcode result = done != nullptr ? done->data.result : CURLE_OPERATION_TIMEDOUT;
        curl_multi_remove_handle(pool.get(), easy.get());
        return result;
    }
};

UpstreamClient::UpstreamClient(GatewaySettings settings, std::stop_token stop)
    : m_settings(std::move(settings)), m_stop(std::move(stop)) {
    [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    m_handles = std::make_unique<Handles>();
}

UpstreamClient::~UpstreamClient() = default;

UpstreamAnswer UpstreamClient::forward(const ServerRequest& request, Caller& caller, qsizetype holdBytes) {
    CURL* handle = m_handles->easy.get();
    Transfer transfer{.caller = caller, .holdBytes = holdBytes, .timeout = m_settings.upstreamTimeout};
    const CurlList headers = headerLines(request, m_settings.upstream);
    curl_easy_reset(handle);
    setUpstream(handle, m_settings);
    setRequest(handle, request, m_settings.upstream);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, &beforeSending);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, &transfer);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, &receive<&Transfer::takeHeaderLine>);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, &transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, &receive<&Transfer::takeBody>);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);

    const CURLcode result = m_handles->perform(transfer, m_stop);
    if (result == CURLE_OK && transfer.hasHeaders) {
        return transfer.answer;
    }
    if (transfer.answer.transit == Transit::Streamed) {
        return {transfer.answer.response, Transit::CutOff};
    }
    if (transfer.wasSent) {
        throw Failure(FailureKind::OutcomeUnknown,
                      fill("The request went to the upstream, but no whole answer came (%1).",
                           curl_easy_strerror(result)));
    }
    throw Failure(FailureKind::Unreachable,
                  fill("The upstream cannot be reached (%1).", curl_easy_strerror(result)));
}

} // namespace chargeonce
