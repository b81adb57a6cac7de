#include "trainer/libsvm_export.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "core/description/messages.h"
#include "core/model/model.h"

namespace semscene {
namespace {

constexpr int kMostExportedValues = 25'000'000;

// In libsvm's terms, the support images are numbered from 1 in the order of Model::support().
std::string LibsvmModel(const v1::Svm& svm, int label, std::span<const uint32_t> support) {
  std::string positive;
  std::string negative;
  for (int i = 0; i < svm.support_size(); ++i) {
    const size_t number = std::ranges::lower_bound(support, svm.support(i)) - support.begin() + 1;
    (svm.coefficients(i) > 0 ? positive : negative) +=
        fmt::format("{} 0:{}\n", svm.coefficients(i), number);
  }
  return fmt::format(
      "svm_type c_svc\nkernel_type precomputed\nnr_class 2\ntotal_sv {}\nrho {}\nlabel {} -1\n"
      "nr_sv {} {}\nSV\n{}{}",
      svm.support_size(), -svm.bias(), label, std::ranges::count(positive, '\n'),
      std::ranges::count(negative, '\n'), positive, negative);
}

}  // namespace

void ExportLibsvm(const ModelFile& file, const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error || !is_empty(folder, error)) {
    throw InvalidInput("{}: {}", folder.string(),
                       error ? error.message() : "the folder is not empty; name a new one");
  }
  const Model model(file);
  const v1::Model& data = file.model;
  // "./" keeps a name text in a spreadsheet.
  std::string classes = "model\tfolder\n";
  std::string images = "image\tclass";
  for (int id = 0; id < data.classes_size(); ++id) {
    WriteFileAtomically(folder / fmt::format("{}.model", id + 1),
                        LibsvmModel(data.svms(id), id + 1, model.support()));
    classes += fmt::format("{}\t./{}\n", id + 1, Printable(data.classes(id)));
    images += fmt::format("\tscore_{}", id + 1);
  }

  std::string kernel;
  const int step = 1 + data.images_size() * model.support().size() / kMostExportedValues;
  for (int row = 0; row < data.images_size(); row += step) {
    const v1::TrainingImage& image = data.images(row);
    const Description description = StoredDescription(image);
    kernel += fmt::format("{} 0:{}", image.class_id() + 1, row + 1);
    int number = 0;
    for (const Similarity& similarity : model.database().Compare(description, model.support())) {
      fmt::format_to(std::back_inserter(kernel), " {}:{}", ++number,
                     KernelValue(similarity, data.kernel()));
    }
    kernel += '\n';
    images += fmt::format("\n./{}\t{}\t{}", Printable(image.name()), image.class_id() + 1,
                          fmt::join(model.Predict(description).scores, "\t"));
  }
  WriteFileAtomically(folder / "kernel.txt", kernel);
  WriteFileAtomically(folder / "classes.tsv", classes);
  WriteFileAtomically(folder / "images.tsv", images + "\n");
}

}  // namespace semscene
