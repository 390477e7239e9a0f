package io.github.gridpress;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the C library from the jar. JNA could unpack one file, but the library is two that find each other. */
final class BundledLibrary {
  private static final String SUFFIX = Platform.isWindows() ? ".dll" : Platform.isMac() ? ".dylib" : ".so";

  private static CLibrary loaded;

  private BundledLibrary() {}

  static synchronized CLibrary get() throws IOException {
    if (loaded == null) {
      loaded = load();
    }
    return loaded;
  }

  private static CLibrary load() throws IOException {
    // At exit these are deleted in reverse, so each folder is empty when its turn comes.
    Path folder = Files.createTempDirectory("gridpress");
    folder.toFile().deleteOnExit();
    Files.createDirectory(folder.resolve("gridpress")).toFile().deleteOnExit();
    unpack("gridpress/libgridpress_go" + SUFFIX, folder);
    Path library = unpack("libgridpress" + SUFFIX, folder);
    try {
      return Native.load(library.toString(), CLibrary.class);
    } catch (UnsatisfiedLinkError error) {
      throw new IOException(
          "gridpress: cannot load " + library + "; if programs may not run from there, set java.io.tmpdir", error);
    }
  }

  private static Path unpack(String name, Path folder) throws IOException {
    Path file = folder.resolve(name);
    String resource = Platform.RESOURCE_PREFIX + "/lib/" + name;
    try (InputStream content = BundledLibrary.class.getResourceAsStream(resource)) {
      if (content == null) {
        throw new IOException("gridpress: this jar has no library for " + Platform.RESOURCE_PREFIX);
      }
      Files.copy(content, file);
    }
    file.toFile().deleteOnExit();
    return file;
  }
}
