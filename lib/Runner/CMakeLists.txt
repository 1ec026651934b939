latebind_library(LatebindRunner
  Array.cpp
  Library.cpp
  LoadedModel.cpp
  Npy.cpp
  Profile/Peaks.cpp
  Profile/Record.cpp
  Profile/Report.cpp
  Profile/Trace.cpp
  Run.cpp
  Upgrade.cpp

  LINK_LIBS
  LatebindSupport
  ${CMAKE_DL_LIBS}
)
