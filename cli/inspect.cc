#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/flags.h"
#include "report/model_text.h"
#include "trainer/libsvm_export.h"

namespace semscene::cli {

Action Inspect(CLI::App& command) {
  const auto file = std::make_shared<std::string>();
  command.add_option("model", *file, "A model file (default: the built-in outdoor model)")
      ->type_name("FILE");
  const auto folder = std::make_shared<std::string>();
  command.add_option("--export-libsvm", *folder, "Write the SVMs and kernel here, for svm-predict")
      ->type_name("DIR");
  return [file, folder] {
    ModelFile model = ReadModelFile(ModelPath(*file));
    if (folder->empty()) {
      fmt::print("{}", ModelText(Model(std::move(model))));
      return kSuccess;
    }
    ExportLibsvm(model, *folder);
    fmt::print("Wrote {} models. In that folder, try: svm-predict kernel.txt 1.model decisions\n",
               model.model.svms_size());
    return kSuccess;
  };
}

}  // namespace semscene::cli
