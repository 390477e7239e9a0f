package io.github.gridpress;

import com.sun.jna.Library;
import com.sun.jna.ptr.LongByReference;

/** The calls of include/gridpress/chunks.h. The library is built only for platforms whose size_t is a long. */
interface CLibrary extends Library {
  int OK = 0;

  int gridpress_unfiltered_size(byte[] stored, long storedSize, LongByReference dataSize);

  int gridpress_unfilter(byte[] stored, long storedSize, byte[] data, long dataSize);

  String gridpress_last_error();
}
