# The C++ toolchain. `npm start` and `npm test` install it by themselves: see docs/development.md.
name: delta-engine
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten=4.0.9
  - cmake>=3.25,<5
  - ninja
  - catch2=3.16
  - fmt=12.2
  - nlohmann_json=3.12
  - clang-tools=21
  - compiler-rt=21
