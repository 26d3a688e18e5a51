// A queued call or a pooled task reaches its thread through a lock inside Qt, which the thread sanitizer
// cannot see. This tells it of those orderings, in place of a suppression that would hide every race inside
// such a call.
#ifdef __SANITIZE_THREAD__

#include <QObject>
#include <QThreadPool>

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>

#include <atomic>
#include <cstdarg>

namespace {

/// Qt may free this on either thread. The call that it wraps ends on the thread that ran it.
class QueuedCall : public QtPrivate::QSlotObjectBase {
public:
    explicit QueuedCall(QSlotObjectBase* call) : QSlotObjectBase(&operate) { m_call = call; }

private:
    static void operate(int operation, QSlotObjectBase* base, QObject* receiver, void** arguments,
                        bool* /*isSame*/) {
        auto* self = static_cast<QueuedCall*>(base);
        if (operation == Call) {
            self->m_call.load()->call(receiver, arguments);
        }
        if (QSlotObjectBase* call = self->m_call.exchange(nullptr)) {
            call->destroyIfLastRef();
        }
        if (operation == Destroy) {
            delete self;
        }
    }

    std::atomic<QSlotObjectBase*> m_call;
};

class PooledTask : public QRunnable {
public:
    PooledTask(QThreadPool* pool, std::function<void()> task) : m_pool(pool), m_task(std::move(task)) {}
    ~PooledTask() override {
        m_task = {};
        __tsan_release(m_pool);
    }

    void run() override {
        __tsan_acquire(this);
        m_task();
    }

private:
    QThreadPool* m_pool;
    std::function<void()> m_task;
};

} // namespace

void QThreadPool::start(std::function<void()> task, int priority) {
    auto* pooled = new PooledTask(this, std::move(task));
    __tsan_release(pooled);
    start(pooled, priority);
}

// QProcess lets its child share our memory until it runs its program. The sanitizer takes that for a fork,
// and would stop watching the thread that started it.
extern "C" int clone(int (*run)(void*), void* stack, int flags, void* argument, ...) noexcept {
    static const auto inSanitizer = reinterpret_cast<decltype(&clone)>(dlsym(RTLD_NEXT, "clone"));
    std::va_list more;
    va_start(more, argument);
    int* descriptor = va_arg(more, int*);
    va_end(more);
    return inSanitizer(run, stack, flags & ~(CLONE_VM | CLONE_VFORK), argument, descriptor, nullptr, nullptr);
}

bool QThreadPool::waitForDone(int limitMs) {
    static const auto inQt =
        reinterpret_cast<bool (*)(QThreadPool*, int)>(dlsym(RTLD_NEXT, "_ZN11QThreadPool11waitForDoneEi"));
    const bool isDone = inQt(this, limitMs);
    __tsan_acquire(this);
    return isDone;
}

bool QMetaObject::invokeMethodImpl(QObject* receiver, QtPrivate::QSlotObjectBase* call,
                                   Qt::ConnectionType type, void* result) {
    static const auto inQt = reinterpret_cast<decltype(&invokeMethodImpl)>(dlsym(
        RTLD_NEXT,
        "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv"));
    return inQt(receiver, new QueuedCall(call), type, result);
}

#endif
