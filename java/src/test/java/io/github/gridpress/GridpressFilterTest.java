package io.github.gridpress;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.sun.jna.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.Test;
import ucar.ma2.Array;
import ucar.nc2.NetcdfFile;
import ucar.nc2.NetcdfFiles;

public class GridpressFilterTest {
  private static final Path FORMAT1 = Paths.get("../testdata/format1");
  private static final Path SUITE = Paths.get("../testdata/suite");
  private static final int REQUIREMENT_COLUMN = 8;

  /** A lossy stream is checked by its own checksum, which is of the values that Go decoded it to. */
  @Test
  public void passesTheByteExactSuite() throws IOException {
    List<String[]> cases = rows(SUITE.resolve("cases.tsv"), "\t");
    for (String[] row : cases.subList(1, cases.size())) {
      byte[] raw = Files.readAllBytes(SUITE.resolve(row[0] + ".raw"));
      byte[] decoded = decode(SUITE.resolve(row[0] + ".gp"));
      assertEquals(row[0], raw.length, decoded.length);
      if (row[REQUIREMENT_COLUMN].equals("-")) {
        assertArrayEquals(row[0], raw, decoded);
      }
    }
  }

  @Test
  public void carriesTheLicencesOfItsLibrary() {
    assertNotNull(BundledLibrary.class.getResource(Platform.RESOURCE_PREFIX + "/share/doc/gridpress/NOTICES.txt"));
  }

  @Test
  public void decodesTheStreamsOfFormat1OnSeveralThreads() throws IOException {
    rows(FORMAT1.resolve("decoded.sha256"), "  ").parallelStream()
        .forEach(row -> assertEquals(row[1], row[0], sha256(decode(FORMAT1.resolve(row[1] + ".gp")))));
  }

  @Test
  public void netcdfJavaReadsExactAndLossyVariables() throws IOException {
    assertReads("fields.nc");
  }

  @Test
  public void netcdfJavaReadsChunksWithEnvelopes() throws IOException {
    assertReads("envelopes.h5");
  }

  @Test
  public void damageIsAnIOException() throws IOException {
    byte[] stored = Files.readAllBytes(SUITE.resolve("default-binary.gp"));
    stored[stored.length - 1] ^= 1;
    IOException error = assertThrows(IOException.class, () -> new GridpressFilter().decode(stored));
    assertTrue(error.getMessage(), error.getMessage().contains("checksum mismatch"));
    assertThrows(IOException.class, () -> new GridpressFilter().decode(new byte[0]));
  }

  private static void assertReads(String name) throws IOException {
    List<String[]> variables = rows(FORMAT1.resolve("containers.sha256"), "  |:");
    variables.removeIf(row -> !row[1].equals(name));
    assertFalse(variables.isEmpty());
    try (NetcdfFile file = NetcdfFiles.open(FORMAT1.resolve(name).toString())) {
      for (String[] row : variables) {
        assertEquals(row[2], row[0], sha256(littleEndian(file.findVariable(row[2]).read())));
      }
    }
  }

  private static byte[] littleEndian(Array array) {
    ByteBuffer bytes = ByteBuffer.allocate((int) array.getSizeBytes()).order(ByteOrder.LITTLE_ENDIAN);
    Object values = array.copyTo1DJavaArray();
    if (values instanceof float[]) {
      bytes.asFloatBuffer().put((float[]) values);
    } else if (values instanceof double[]) {
      bytes.asDoubleBuffer().put((double[]) values);
    } else {
      bytes.asShortBuffer().put((short[]) values);
    }
    return bytes.array();
  }

  private static List<String[]> rows(Path table, String separator) throws IOException {
    List<String> lines = Files.readAllLines(table);
    assertTrue(lines.size() > 1);
    return lines.stream().map(line -> line.split(separator)).collect(Collectors.toList());
  }

  private static byte[] decode(Path stream) {
    try {
      return new GridpressFilter().decode(Files.readAllBytes(stream));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static String sha256(byte[] bytes) {
    try {
      return String.format("%064x", new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(bytes)));
    } catch (NoSuchAlgorithmException error) {
      throw new AssertionError(error);
    }
  }
}
