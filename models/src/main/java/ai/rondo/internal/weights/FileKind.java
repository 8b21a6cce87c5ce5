package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.file.Lookalikes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** The formats that can be imported. A file's content tells them apart, since its name may not. */
public enum FileKind {
  SAFETENSORS,
  /** What {@code torch.save} writes from PyTorch 1.6 on. */
  TORCH_ARCHIVE,
  /** What {@code torch.save} writes before that: pickles, and then the storages. */
  TORCH_STREAM,
  NUMPY_ARCHIVE,
  KERAS_ARCHIVE,
  HDF5,
  OTHER;

  private static final int HEAD_BYTES = 256;

  /** The number that PyTorch pickles first, which follows a frame's header from protocol 4 on. */
  private static final String TORCH_MAGIC = "\212\12l\374\234F\371 j\250P\31";

  /** Returns a file's format. A pipe, which can be read only once, counts as {@link #OTHER}. */
  public static FileKind of(Path path) {
    if (isPipe(path)) {
      return OTHER;
    }
    String head = new String(head(path), StandardCharsets.ISO_8859_1);
    if (head.startsWith("\0\0\0\0{", 4)) {
      return SAFETENSORS;
    }
    if (head.startsWith("\200") && head.contains(TORCH_MAGIC)) {
      return TORCH_STREAM;
    }
    if (head.startsWith("\211HDF")) {
      return HDF5;
    }
    if (!head.startsWith("PK\3\4")) {
      return OTHER;
    }
    try (Archive archive = Archive.open(path, new Allowance(0))) {
      return ofEntries(archive.names());
    }
  }

  private static FileKind ofEntries(Set<String> names) {
    if (names.contains("config.json") && names.contains("metadata.json")) {
      return KERAS_ARCHIVE;
    }
    if (names.stream().anyMatch(TorchFile::isPickle)) {
      return TORCH_ARCHIVE;
    }
    return names.stream().allMatch(name -> name.endsWith(NpzFile.SUFFIX)) ? NUMPY_ARCHIVE : OTHER;
  }

  /** Returns the exception for a file in none of the expected formats. */
  public static InvalidDataException unexpected(Path path, String expected) {
    String found =
        isPipe(path)
            ? "is not a regular file"
            : Lookalikes.describe(head(path)).orElse("has no header that Rondo knows");
    return new InvalidDataException(path + " " + found + " (expected " + expected + ")");
  }

  private static boolean isPipe(Path path) {
    return Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path);
  }

  private static byte[] head(Path path) {
    try (InputStream in = Files.newInputStream(path)) {
      return in.readNBytes(HEAD_BYTES);
    } catch (IOException e) {
      throw FileBytes.failure("read", path, e);
    }
  }
}
