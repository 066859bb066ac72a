# Most of a small file's compile time goes to headers that nearly all files share. A file with an
# optimisation level of its own must skip them, since GCC 12 may crash on the mismatch.
set(OPWRIGHT_STANDARD_HEADERS algorithm array atomic charconv chrono cmath filesystem functional map
    memory mutex optional ranges set span stop_token string unordered_map vector)
list(TRANSFORM OPWRIGHT_STANDARD_HEADERS REPLACE ".+" "<\\0>")
