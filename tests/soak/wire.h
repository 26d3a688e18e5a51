#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace soak {

struct Request {
    std::string path;
    std::vector<std::pair<std::string, std::string>> headers; ///< A server is given only Idempotency-Key.
    std::string body;
};

struct Answer {
    int status = 0; ///< Zero if none came.
    std::string body;
};

/// One kept connection to a loopback port, made again after it breaks.
class Client {
public:
    explicit Client(std::uint16_t port);
    ~Client();

    Answer post(const Request& request);

private:
    struct Link;
    std::unique_ptr<Link> m_link;
};

/// Answers on a free loopback port, from a thread for each connection. Its clients must end before it does.
class Server {
public:
    explicit Server(std::function<Answer(const Request&)> answer);
    ~Server();

    std::uint16_t port() const;

private:
    struct Listener;
    std::unique_ptr<Listener> m_listener;
};

/// Below the range that the kernel hands to clients, so that nothing takes it while its server is down.
std::uint16_t unusedPort();

} // namespace soak
