#!/usr/bin/env bash
# Builds the sequential fuzz targets into $OUT with OSS-Fuzz's compiler and flags, each with its corpus.
set -euo pipefail
cd "$SRC/fencepost"
read -ra flags <<<"$CXXFLAGS"
read -ra engine <<<"$LIB_FUZZING_ENGINE"

for source in fuzz/*.cpp; do
  name=$(basename "$source" .cpp)
  sources=("$source")
  # This target makes allocations fail.
  if [[ $name == buffers ]]; then sources+=(models/oracles/support/allocations.cpp); fi
  "$CXX" "${flags[@]}" -std=c++20 -pthread -Icore -I. "${sources[@]}" "${engine[@]}" -o "$OUT/$name"
  python3 -m zipfile --create "$OUT/${name}_seed_corpus.zip" "fuzz/corpus/$name"/*
done
