#pragma once

#include "app/http/event_loop.h"
#include "models/profile/profile.h"

#include <boost/system/error_code.hpp>

#include <span>

namespace chargeonce {

/// What every connection to one upstream shares: its addresses, and whom to trust for its certificate.
class UpstreamPlace;
std::shared_ptr<UpstreamPlace> makeUpstreamPlace(EventLoop& loop, const GatewaySettings& settings);

/// One connection to the upstream, with or without TLS. Each operation calls its `Step` once, later, on the
/// loop, and that step must keep the socket alive.
class UpstreamSocket {
public:
    using Step = std::function<void(boost::system::error_code, std::size_t)>;

    explicit UpstreamSocket(std::shared_ptr<UpstreamPlace> place);
    ~UpstreamSocket();
    Q_DISABLE_COPY_MOVE(UpstreamSocket)

    void connect(Step next);
    /// Both must stay as they are until `next`.
    void write(const QByteArray& head, const QByteArray& body, Step next);
    /// Gives no bytes and no error at the end of the stream.
    void read(std::span<char> room, Step next);
    /// Fails what is under way.
    void close();
    /// An idle connection has nothing to read, unless the upstream has closed it.
    bool isQuiet();

private:
    struct Streams;
    std::shared_ptr<Streams> m_streams;
};

} // namespace chargeonce
