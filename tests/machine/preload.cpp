// Preloaded into the real programs, to move their clock and fill their disk while they run. Mounting a small
// disk needs privileges, and libfaketime hangs under the address sanitizer.

#include "tests/machine/conditions.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <string>

namespace {

using chargeonce::test::Conditions;

Conditions* shared = nullptr;

[[gnu::constructor]] void mapConditions() {
    const char* path = std::getenv(chargeonce::test::conditionsVariable);
    const int file = path != nullptr ? open(path, O_RDWR) : -1;
    void* mapped = mmap(nullptr, sizeof(Conditions), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    shared = mapped != MAP_FAILED ? static_cast<Conditions*>(mapped) : nullptr;
    close(file);
}

/// As on a real disk, overwriting needs no room. Without an offset, the file's own is meant.
bool takeRoom(int file, std::size_t size, off_t offset = -1) {
    struct stat status{};
    if (shared == nullptr || !shared->isDiskLimited || fstat(file, &status) != 0 ||
        !S_ISREG(status.st_mode)) {
        return true;
    }
    std::array<char, 4096> path{};
    if (readlink(("/proc/self/fd/" + std::to_string(file)).c_str(), path.data(), path.size() - 1) < 0 ||
        !std::string_view(path.data()).starts_with(shared->diskFolder.data())) {
        return true;
    }
    const off_t growth =
        (offset < 0 ? lseek(file, 0, SEEK_CUR) : offset) + static_cast<off_t>(size) - status.st_size;
    if (growth <= 0 || shared->freeBytes.fetch_sub(growth) >= growth) {
        return true;
    }
    errno = ENOSPC;
    return false;
}

template <class Function>
Function* next(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
    static auto* const real = next<decltype(write)>("write");
    return takeRoom(file, size) ? real(file, bytes, size) : -1;
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
    static auto* const real = next<decltype(pwrite64)>("pwrite64");
    return takeRoom(file, size, offset) ? real(file, bytes, size, offset) : -1;
}

int clock_gettime(clockid_t clock, timespec* now) noexcept {
    const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, now));
    if (shared != nullptr && clock == CLOCK_REALTIME) {
        now->tv_sec += shared->clockLeadSeconds;
    }
    return status;
}

int gettimeofday(timeval* now, void* /*zone*/) noexcept {
    timespec exact{};
    clock_gettime(CLOCK_REALTIME, &exact);
    *now = {exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}
}
