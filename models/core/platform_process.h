#pragma once

#include <QtGlobal>

#include <chrono>

// The system calls about this process: its signals, limits and standard error.
namespace chargeonce::platform {

/// Holds back the signals that end a program, from this thread and from those that it starts later.
void holdStopSignals();
/// Both take a signal that is being held.
void awaitStopSignal();
/// For less than a second. True if one came.
bool awaitStopSignal(std::chrono::nanoseconds limit);
/// A write to a peer that has gone then fails, instead of ending the program.
void ignoreBrokenPipes();

/// The usual 1,024 are fewer than the gateway's connections need.
void allowAllDescriptors();

bool errorsGoToTerminal();
/// If so, standard error takes up to `readyPipeBytes` without blocking.
bool errorsAreBeingRead();
qsizetype readyPipeBytes();

} // namespace chargeonce::platform
