"""What the commands in ci/ share. CMake presets and CTest labels say what there is to build and run."""
