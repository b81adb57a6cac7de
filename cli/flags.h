// Flags that several subcommands share.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/cores.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "trainer/data/annotations.h"
#include "trainer/data/dataset.h"
#include "trainer/weights/published.h"

namespace semscene::cli {

// The built-in model's file for "" or "outdoor"; otherwise the path as typed.
std::filesystem::path ModelPath(const std::string& typed);

// A folder for each class, perhaps with annotations.
struct DataFlags {
  std::vector<std::filesystem::path> folders;
  std::optional<int> class_depth;
  std::string annotations;
  std::string vocabulary;
  int workers = UsableCores();

  void Declare(CLI::App& command);

  // Reads `folders`, and prints the notes. `model` is the one to evaluate or extend, or null.
  Dataset LoadDataset(const v1::Model* model) const;

  // Null without --annotations. `otherwise`, which may be null, stands in for --vocabulary.
  std::unique_ptr<Annotations> OpenAnnotations(std::span<const std::filesystem::path> photos,
                                               const v1::Vocabulary* otherwise) const;
};

void DeclareWorkers(CLI::App& command, int& workers);

// Returns a handler that clears `bar`, which must outlive it, and prints "warning: <message>".
WarningHandler MakeWarningPrinter(ProgressBar& bar);

// Prints "error: <line>" for each, and gives the exit status that goes with them.
int ReportFailures(const std::vector<std::string>& failures);

}  // namespace semscene::cli
