#include "trainer/data/directory_names.h"

#include <utf8.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <string>
#include <vector>

#include "base/text.h"

namespace semscene {
namespace {

// Word lists, separated by spaces.
constexpr std::string_view kUnambiguousSplitWords =
    "test testing val validation holdout trainval unlabeled unlabelled";
constexpr std::string_view kAmbiguousSplitWords =
    "train training valid dev eval evaluation pred predict prediction";
// These denote a split or a group only when they have an index, as in "fold_1" and "site_b".
constexpr std::string_view kIndexedSplitWords = "fold split shard";
constexpr std::string_view kIndexedGroupWords =
    "album cam camera chunk day device group month part roll run session site take trip v version "
    "week year";
constexpr std::string_view kGroupWords =
    "archive augmented batch data dataset dcim download downloads extra image images img imgs new "
    "old original originals photo photos pictures raw set source src "
    "android bing canon drone dslr flickr google instagram iphone mobile nikon pexels phone "
    "pinterest pixabay scan scanner scans sony stock unsplash web wikimedia wikipedia "
    "jan feb mar apr may jun jul aug sep oct nov dec january february march april june july "
    "august september october november december";

bool IsInWordList(std::string_view list, std::string_view word) {
  return std::ranges::any_of(list | std::views::split(' '),
                             [&](auto entry) { return std::string_view(entry) == word; });
}

// Returns the case-folded words of `name`: "seg_TrainSet2017" gives seg, train, set and 2017.
std::vector<std::string> SplitIntoWords(std::string_view name) {
  std::string spaced;
  unsigned char previous = ' ';
  for (const unsigned char current : name) {
    if ((std::isdigit(previous) != 0) != (std::isdigit(current) != 0) ||
        (std::islower(previous) != 0 && std::isupper(current) != 0)) {
      spaced += ' ';
    }
    spaced += std::ispunct(current) != 0 ? ' ' : current;
    previous = current;
  }
  std::vector<std::string> words;
  for (const auto range : FoldedName(spaced) | std::views::split(' ')) {
    std::string_view word(range);
    for (const std::string_view suffix : {"set", "data", "images"}) {
      const std::string_view stem = word.substr(0, word.size() - suffix.size());
      if (word.ends_with(suffix) && IsInWordList("train training test val validation", stem)) {
        words.emplace_back(stem);
        word = suffix;
      }
    }
    words.emplace_back(word);
  }
  return words;
}

bool IsSplitWord(std::string_view word) {
  return IsInWordList(kUnambiguousSplitWords, word) || IsInWordList(kAmbiguousSplitWords, word);
}

bool IsNumberWord(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

size_t CountCodePoints(std::string_view text) { return utf8::distance(text.begin(), text.end()); }

bool IsIndexWord(std::string_view word) { return IsNumberWord(word) || CountCodePoints(word) == 1; }

// YYYY, YYYYMM or YYYYMMDD.
bool IsDateWord(std::string_view word) {
  return IsNumberWord(word) && (word.size() == 4 || word.size() == 6 || word.size() == 8) &&
         (word.starts_with("19") || word.starts_with("20"));
}

}  // namespace

bool HasSplitWord(std::string_view name) {
  return std::ranges::any_of(SplitIntoWords(name), IsSplitWord);
}

bool IsSplitName(std::string_view name) {
  return IsGroupingName(name) && std::ranges::any_of(SplitIntoWords(name), [](const auto& word) {
           return IsInWordList(kUnambiguousSplitWords, word) ||
                  IsInWordList(kIndexedSplitWords, word);
         });
}

bool AreSiblingSplits(std::string_view lhs, std::string_view rhs) {
  std::vector<std::string> lhs_words = SplitIntoWords(lhs);
  std::vector<std::string> rhs_words = SplitIntoWords(rhs);
  const auto lhs_split = std::ranges::find_if(lhs_words, IsSplitWord);
  const auto rhs_split = std::ranges::find_if(rhs_words, IsSplitWord);
  if (lhs_split == lhs_words.end() || rhs_split == rhs_words.end() || *lhs_split == *rhs_split) {
    return false;
  }
  *lhs_split = *rhs_split;
  return lhs_words == rhs_words || (IsGroupingName(lhs) && IsGroupingName(rhs));
}

bool IsGroupingName(std::string_view name) {
  const std::vector<std::string> words = SplitIntoWords(name);
  const bool has_index = words.size() > 1 && std::ranges::any_of(words, IsIndexWord);
  const auto is_grouping_word = [&](std::string_view word) {
    return IsDateWord(word) || IsSplitWord(word) || IsInWordList(kGroupWords, word) ||
           (has_index &&
            (IsInWordList(kIndexedSplitWords, word) || IsInWordList(kIndexedGroupWords, word)));
  };
  return std::ranges::any_of(words, is_grouping_word) &&
         std::ranges::all_of(
             words, [&](const auto& word) { return is_grouping_word(word) || IsIndexWord(word); });
}

bool ContainsDate(std::string_view name) {
  return std::ranges::any_of(SplitIntoWords(name), IsDateWord);
}

bool IsIndexName(std::string_view name) { return IsIndexWord(FoldedName(name)); }

bool IsAlphabeticalBucket(std::string_view parent, std::string_view child) {
  const std::vector<std::string> bucket = SplitIntoWords(parent);
  const std::vector<std::string> words = SplitIntoWords(child);
  if (bucket.empty() || bucket.size() > 2 || words.empty() || IsIndexWord(words.front())) {
    return false;
  }
  const auto is_prefix = [](std::string_view word) { return CountCodePoints(word) <= 2; };
  const std::string& word = words.front();
  return std::ranges::all_of(bucket, is_prefix) && word > bucket.front() &&
         word.substr(0, bucket.back().size()) <= bucket.back();
}

}  // namespace semscene
