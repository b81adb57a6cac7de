#pragma once

namespace semscene::cli {

// Opens /dev/null on each closed standard descriptor, so that no output file can take its number.
// Reading a closed standard input or writing a closed standard output still fails.
void ReserveStandardDescriptors();

// Replaces `stderr` with a stream that ignores write errors and raises no SIGPIPE, so that a full
// device or a closed pipe loses only the diagnostics. The new stream has no fileno().
void IgnoreStandardErrorFailures();

}  // namespace semscene::cli
