# Builds llama-cpp-python with only what ajar calls: libllama and ggml.
# SOURCE is the unpacked source distribution, which scripts/install.py keeps in one place
# so that an interrupted build goes on where it stopped.
cmake_minimum_required(VERSION 3.21)
project(trimmed_llama_cpp)

# Plain variables win over the cache entries that the package forces.
set(LLAMA_BUILD_COMMON OFF)
set(LLAVA_BUILD OFF)
add_subdirectory("${SOURCE}" source)
set_target_properties(vendor-hash PROPERTIES EXCLUDE_FROM_ALL TRUE)

# The arithmetic is in ggml. Code that only loads a model or lays out its graph compiles much
# sooner at -O1, and code that runs for each token keeps -O3.
set(core "${SOURCE}/vendor/llama.cpp/src")
file(GLOB each_token "${core}/llama*.cpp" "${core}/unicode.cpp")
list(FILTER each_token EXCLUDE REGEX "/llama-(model[a-z-]*|quant|arch|chat|adapter)[.]cpp$")
target_compile_options(llama PRIVATE -O1)
set_source_files_properties(${each_token} TARGET_DIRECTORY llama PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties("${core}/unicode-data.cpp"
    TARGET_DIRECTORY llama PROPERTIES COMPILE_OPTIONS -O0)
