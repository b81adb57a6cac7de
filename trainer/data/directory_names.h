// What a directory's name says about its role in a dataset. All comparisons ignore case and
// separators.
#pragma once

#include <string_view>

namespace semscene {

// True if `name` has a word that names a split, as in "seg_train", but also in "bullet_train".
bool HasSplitWord(std::string_view name);

// True if `name` denotes a split whatever its siblings are: "test", "val2017", "fold_1". False for
// "train" and "valid", which are also plausible classes.
bool IsSplitName(std::string_view name);

// True if the names denote two different splits of one dataset: "train" and "valid", "seg_train"
// and "seg_test". False for "bullet_train" and "test_tube".
bool AreSiblingSplits(std::string_view lhs, std::string_view rhs);

// True if `name` consists only of a date, split, batch or image source: "2019-06", "camera_a",
// "flickr", "images".
bool IsGroupingName(std::string_view name);

// True if `name` contains a year or a date: "2019 Spain", "IMG20190612".
bool ContainsDate(std::string_view name);

// True if `name` is a number or a single letter.
bool IsIndexName(std::string_view name);

// True if `parent` is an alphabetical bucket for `child`: "c", "co" or "a-f" for "coast". False for
// "a" and "a_upper".
bool IsAlphabeticalBucket(std::string_view parent, std::string_view child);

}  // namespace semscene
