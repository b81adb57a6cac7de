#pragma once

#include <functional>

namespace CLI {
class App;
}

namespace semscene::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kSomeImagesFailed = 1;
inline constexpr int kCouldNotRun = 2;

// Runs a subcommand once its flags are parsed, and gives the exit status.
using Action = std::function<int()>;

// Each declares a subcommand's flags on `command`.
Action Classify(CLI::App& command);
Action Compare(CLI::App& command);
Action Evaluate(CLI::App& command);
Action Explain(CLI::App& command);
Action Inspect(CLI::App& command);
Action Serve(CLI::App& command);
Action Train(CLI::App& command);

}  // namespace semscene::cli
