// A queued call reaches its thread through a lock inside Qt, which the thread sanitizer cannot see. This
// tells it of that one ordering, in place of a suppression that would hide every race inside such a call.
#ifdef __SANITIZE_THREAD__

#include <QEvent>
#include <QObject>

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

namespace {

bool beforeEvent(void** receiverAndEvent) {
    if (static_cast<QEvent*>(receiverAndEvent[1])->type() == QEvent::MetaCall) {
        __tsan_acquire(receiverAndEvent[0]);
    }
    return false;
}

[[maybe_unused]] const bool isWatching =
    QInternal::registerCallback(QInternal::EventNotifyCallback, beforeEvent);

} // namespace

bool QMetaObject::invokeMethodImpl(QObject* receiver, QtPrivate::QSlotObjectBase* call,
                                   Qt::ConnectionType type, void* result) {
    static const auto inQt = reinterpret_cast<decltype(&invokeMethodImpl)>(dlsym(
        RTLD_NEXT,
        "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv"));
    __tsan_release(receiver);
    return inQt(receiver, call, type, result);
}

#endif
