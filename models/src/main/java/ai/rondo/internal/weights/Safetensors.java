package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * An open safetensors file. Only the tensors that are asked for are read, so it may be of any size.
 */
final class Safetensors implements WeightFile {
  private static final long MAX_HEADER_BYTES = 100_000_000;

  /** A parsed header takes this many times its size. */
  private static final int HEADER_GROWTH = 16;

  private final Path path;
  private final SeekableByteChannel channel;
  private final long dataStart;
  private final SafetensorsHeader header;
  private final Allowance memory;

  private Safetensors(Path path, SeekableByteChannel channel, Allowance memory) throws IOException {
    this.path = path;
    this.channel = channel;
    this.memory = memory;
    long size = channel.size();
    long length = read(0, Long.BYTES).getLong();
    if (length < 0 || length > MAX_HEADER_BYTES) {
      throw new InvalidDataException(
          path + " claims a header of " + length + " bytes, expected at most " + MAX_HEADER_BYTES);
    }
    dataStart = Long.BYTES + length;
    if (dataStart > size) {
      throw new InvalidDataException(
          path
              + " is cut short: it has "
              + size
              + " bytes, and its header alone needs "
              + dataStart);
    }
    FileBytes.checkSize("the header of " + path, length, memory.left() / HEADER_GROWTH);
    String text = StandardCharsets.UTF_8.decode(read(Long.BYTES, (int) length)).toString();
    try {
      header = new SafetensorsHeader(text, size - dataStart);
    } catch (InvalidDataException e) {
      throw new InvalidDataException(path + " is damaged or cut short: " + e.getMessage(), e);
    }
  }

  static Safetensors open(Path path, Allowance memory) {
    try {
      SeekableByteChannel channel = Files.newByteChannel(path);
      try {
        return new Safetensors(path, channel, memory);
      } catch (IOException | RuntimeException e) {
        channel.close();
        throw e;
      }
    } catch (IOException e) {
      throw FileBytes.failure("read", path, e);
    }
  }

  @Override
  public Set<String> names() {
    return Collections.unmodifiableSet(header.entries().keySet());
  }

  @Override
  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(header.metadata());
  }

  @Override
  public List<Long> shape(String name) {
    return entry(name).shape();
  }

  @Override
  public Tensor floats(String name) {
    SafetensorsHeader.Entry entry = entry(name);
    if (!Set.of("F32", "F64", "F16", "BF16").contains(entry.dtype())) {
      throw new UnsupportedModelException(
          "\"" + name + "\" has the type " + entry.dtype() + ", expected F32, F64, F16 or BF16");
    }
    FloatFormat format = FloatFormat.valueOf(entry.dtype());
    long length = entry.end() - entry.begin();
    double needed =
        entry.shape().stream()
            .mapToDouble(size -> size < 0 ? Double.NaN : (double) size)
            .reduce(format.bytes(), (a, b) -> a * b);
    if (needed != (double) length) {
      throw new InvalidDataException(
          "\""
              + name
              + "\" has "
              + length
              + " bytes, which do not make "
              + entry.dtype()
              + entry.shape());
    }
    FileBytes.checkSize("\"" + name + "\"", length, memory.left());
    memory.spendOnWeight(name, (int) length / format.bytes());
    int[] shape = entry.shape().stream().mapToInt(Shapes::dimension).toArray();
    try {
      return Tensor.wrap(format.getAll(name, read(dataStart + entry.begin(), (int) length)), shape);
    } catch (IOException e) {
      throw FileBytes.failure("read", path, e);
    }
  }

  private SafetensorsHeader.Entry entry(String name) {
    return Objects.requireNonNull(header.entries().get(name));
  }

  private ByteBuffer read(long position, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    channel.position(position);
    while (bytes.hasRemaining()) {
      if (channel.read(bytes) < 0) {
        throw new EOFException("it became shorter while it was read");
      }
    }
    return bytes.flip();
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw FileBytes.failure("read", path, e);
    }
  }
}
