package io.github.gridpress;

import com.sun.jna.ptr.LongByReference;
import java.io.IOException;
import ucar.nc2.filter.Filter;

/** Decodes the chunks of HDF5 filter 40721, and those of the compressor {@code gridpress} in Zarr format 2. */
public final class GridpressFilter extends Filter {
  static final String NAME = "gridpress";
  static final int ID = 40721;

  /** The longest array that every Java virtual machine can make. */
  private static final long MAX_BYTES = Integer.MAX_VALUE - 8;

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public int getId() {
    return ID;
  }

  @Override
  public byte[] encode(byte[] values) throws IOException {
    throw new IOException("gridpress: the Java filter only reads; write with the gridpress command");
  }

  @Override
  public byte[] decode(byte[] stored) throws IOException {
    CLibrary library = BundledLibrary.get();
    LongByReference size = new LongByReference();
    check(library, library.gridpress_unfiltered_size(stored, stored.length, size));
    if (size.getValue() > MAX_BYTES) {
      throw new IOException("gridpress: a chunk of " + size.getValue() + " bytes is too large for a Java array");
    }
    byte[] values = new byte[(int) size.getValue()];
    check(library, library.gridpress_unfilter(stored, stored.length, values, values.length));
    return values;
  }

  private static void check(CLibrary library, int status) throws IOException {
    if (status != CLibrary.OK) {
      throw new IOException("gridpress: " + library.gridpress_last_error());
    }
  }
}
