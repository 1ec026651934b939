# Run before each build, this writes the file `stamp` again if the models and
# weights in `paths` have changed. A build tool notices only a newer file, and not
# one that is gone, or that an older one has replaced.

cmake_minimum_required(VERSION 3.20...3.25)

# A model names its weights in ways that only the compiler knows, so this takes
# all that lie where they could.
foreach(path IN LISTS paths)
  string(REGEX REPLACE "[[*?]" "[\\0]" pattern "${path}")
  if(IS_DIRECTORY "${path}")
    file(GLOB_RECURSE found FOLLOW_SYMLINKS "${pattern}/*")
  else()
    cmake_path(GET pattern PARENT_PATH folder)
    set(beside *.safetensors *.meta *.index *.data-*-of-* checkpoint variables/*)
    list(TRANSFORM beside PREPEND "${folder}/")
    file(GLOB found LIST_DIRECTORIES false "${pattern}" ${beside})
  endif()
  list(APPEND files ${found})
endforeach()

foreach(file IN LISTS files)
  # A link may lead nowhere.
  if(EXISTS "${file}")
    file(REAL_PATH "${file}" target)
    file(TIMESTAMP "${target}" time %s)
    file(SIZE "${target}" size)
    string(APPEND listing "${time} ${size} ${target}\n")
    # The time above is in whole seconds.
    if("${file}" IS_NEWER_THAN "${stamp}")
      file(REMOVE "${stamp}")
    endif()
  endif()
endforeach()
# This leaves the file alone if it has that text.
file(CONFIGURE OUTPUT "${stamp}" CONTENT "@listing@" @ONLY)
