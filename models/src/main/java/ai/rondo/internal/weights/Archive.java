package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** An open zip file. Its entries are unpacked into memory alone, and only when asked for. */
public final class Archive implements AutoCloseable {
  private final Path path;
  private final ZipFile zip;
  private final Allowance memory;
  private final Map<String, ZipEntry> entries = new TreeMap<>();

  private Archive(Path path, ZipFile zip, Allowance memory) throws ZipException {
    this.path = path;
    this.zip = zip;
    this.memory = memory;
    try {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entries.put(entry.getName(), entry) != null) {
          throw new ZipException("\"" + entry.getName() + "\" is in it twice");
        }
      }
    } catch (IllegalArgumentException e) {
      throw new ZipException("its directory is not in UTF-8");
    }
  }

  /** Opens a file, whose entries count against the allowance as they are unpacked. */
  public static Archive open(Path path, Allowance memory) {
    return open(path, memory, archive -> archive);
  }

  /** Opens a file and hands it to a reader, who closes it. If the reader fails, it is closed. */
  static <T> T open(Path path, Allowance memory, Function<Archive, T> reader) {
    try {
      ZipFile zip = new ZipFile(path.toFile(), StandardCharsets.UTF_8);
      try {
        return reader.apply(new Archive(path, zip, memory));
      } catch (IOException | RuntimeException e) {
        zip.close();
        throw e;
      }
    } catch (IOException e) {
      throw failure(path, e);
    }
  }

  Path path() {
    return path;
  }

  /** Returns the names of the entries, sorted. */
  Set<String> names() {
    return Collections.unmodifiableSet(entries.keySet());
  }

  /** Unpacks an entry, which must have the size and the checksum that the directory gives. */
  public byte[] read(String name) {
    ZipEntry entry = entry(name);
    memory.spend("\"" + name + "\" in " + path + ", unpacked,", entry.getSize(), 1);
    try (InputStream in = zip.getInputStream(entry)) {
      byte[] bytes = in.readNBytes((int) entry.getSize());
      CRC32 crc = new CRC32();
      crc.update(bytes);
      // PyTorch can be told to write 0 in place of the checksums.
      if (bytes.length != entry.getSize()
          || in.read() >= 0
          || (entry.getCrc() != 0 && entry.getCrc() != crc.getValue())) {
        throw new ZipException("\"" + name + "\" does not match its size and checksum");
      }
      return bytes;
    } catch (IOException e) {
      throw failure(path, e);
    }
  }

  /** Unpacks no more than the start of an entry. */
  byte[] readStart(String name, int length) {
    try (InputStream in = zip.getInputStream(entry(name))) {
      return in.readNBytes(length);
    } catch (IOException e) {
      throw failure(path, e);
    }
  }

  private ZipEntry entry(String name) {
    ZipEntry entry = entries.get(name);
    if (entry == null || entry.getSize() < 0) {
      throw new InvalidDataException(path + " is incomplete: it lacks \"" + name + "\"");
    }
    return entry;
  }

  private static RuntimeException failure(Path path, IOException cause) {
    return cause instanceof ZipException || cause instanceof EOFException
        ? new InvalidDataException(
            path + " is a zip archive that is damaged or cut short: " + cause.getMessage(), cause)
        : FileBytes.failure("read", path, cause);
  }

  @Override
  public void close() {
    try {
      zip.close();
    } catch (IOException e) {
      throw failure(path, e);
    }
  }
}
