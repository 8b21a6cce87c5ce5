package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.file.Lookalikes;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.internal.tensor.Float16;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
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
import java.util.Map;
import java.util.Set;

/**
 * An open safetensors file. Only the tensors that are asked for are read, so it may be of any size.
 */
public final class Safetensors implements AutoCloseable {
  private static final int HEAD_BYTES = 256;
  private static final long MAX_HEADER_BYTES = 100_000_000;

  /** A parsed header takes this many times its size. */
  private static final int HEADER_GROWTH = 16;

  /** A weight is held this many times on its way into a file. */
  private static final int COPIES = 2;

  private final Path path;
  private final SeekableByteChannel channel;
  private final long dataStart;
  private final SafetensorsHeader header;
  private long bytesLeft;

  private Safetensors(Path path, SeekableByteChannel channel, long maxBytes) throws IOException {
    this.path = path;
    this.channel = channel;
    this.bytesLeft = maxBytes;
    long size = channel.size();
    ByteBuffer head = read(0, (int) Math.min(size, HEAD_BYTES));
    long length = size > Long.BYTES && head.get(Long.BYTES) == '{' ? head.getLong(0) : -1;
    if (length < 0 || length > MAX_HEADER_BYTES) {
      byte[] start = new byte[head.remaining()];
      head.get(start);
      throw new InvalidDataException(
          path
              + " "
              + Lookalikes.describe(start).orElse("has no safetensors header")
              + " (expected a safetensors file)");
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
    FileBytes.checkSize("the header of " + path, length, maxBytes / HEADER_GROWTH);
    try {
      header =
          new SafetensorsHeader(
              StandardCharsets.UTF_8.decode(read(Long.BYTES, (int) length)).toString(),
              size - dataStart);
    } catch (InvalidDataException e) {
      throw new InvalidDataException(path + " is damaged or cut short: " + e.getMessage(), e);
    }
  }

  /** Opens a file, from which tensors that need at most {@code maxBytes} of memory may be read. */
  public static Safetensors open(Path path, long maxBytes) {
    try {
      SeekableByteChannel channel = Files.newByteChannel(path);
      try {
        return new Safetensors(path, channel, maxBytes);
      } catch (IOException | RuntimeException e) {
        channel.close();
        throw e;
      }
    } catch (IOException e) {
      throw FileBytes.failure("read", path, e);
    }
  }

  /** Returns the names of the tensors, sorted. */
  public Set<String> names() {
    return Collections.unmodifiableSet(header.entries().keySet());
  }

  /** Returns the file's free-form keys and values. */
  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(header.metadata());
  }

  /** Reads a float32, float16 or bfloat16 tensor as float, which is exact. */
  public Tensor floats(String name) {
    SafetensorsHeader.Entry entry = header.entries().get(name);
    if (entry == null) {
      throw new InvalidDataException("\"" + name + "\" is missing from " + path);
    }
    int width =
        switch (entry.dtype()) {
          case "F32" -> Float.BYTES;
          case "F16", "BF16" -> Short.BYTES;
          default ->
              throw new UnsupportedModelException(
                  "\"" + name + "\" has the type " + entry.dtype() + ", expected F32, F16 or BF16");
        };
    long length = entry.end() - entry.begin();
    double needed =
        entry.shape().stream()
            .mapToDouble(size -> size < 0 ? Double.NaN : (double) size)
            .reduce(width, (a, b) -> a * b);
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
    long memory = length / width * Float.BYTES;
    FileBytes.checkSize("\"" + name + "\" as float", memory, bytesLeft / COPIES);
    bytesLeft -= COPIES * memory;
    int[] shape = entry.shape().stream().mapToInt(Shapes::dimension).toArray();
    try {
      return decode(entry.dtype(), shape, read(dataStart + entry.begin(), (int) length));
    } catch (IOException e) {
      throw FileBytes.failure("read", path, e);
    }
  }

  private static Tensor decode(String dtype, int[] shape, ByteBuffer bytes) {
    if (dtype.equals("F32")) {
      return ElementBytes.decode(ElementType.FLOAT, shape, bytes);
    }
    float[] values = new float[Shapes.size(shape)];
    boolean half = dtype.equals("F16");
    for (int i = 0; i < values.length; i++) {
      short bits = bytes.getShort();
      values[i] = half ? Float16.fromBits(bits) : Float.intBitsToFloat(bits << Short.SIZE);
    }
    return Tensor.wrap(values, shape);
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
