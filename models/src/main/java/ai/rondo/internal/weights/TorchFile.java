package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** What {@code torch.save} writes: a pickle whose tensors refer to storages outside it. */
final class TorchFile implements WeightFile {
  private static final String PICKLE = "data.pkl";

  private final PickledTensors content;
  private final Function<String, ByteBuffer> storages;
  private final Allowance memory;
  private final Runnable closer;

  private TorchFile(
      Path path,
      PickledTensors content,
      Function<String, ByteBuffer> storages,
      Allowance memory,
      Runnable closer) {
    this.content = content;
    this.storages = storages;
    this.memory = memory;
    this.closer = closer;
    // A checkpoint may hold a module's state dict beside the module.
    if (content.module().isPresent() && names().stream().noneMatch(key -> key.contains("weight"))) {
      throw wholeModule(path, "a whole pickled module (" + content.module().get() + ")");
    }
  }

  /** Returns whether an entry of a zip archive is the one that PyTorch keeps its pickle in. */
  static boolean isPickle(String entry) {
    return entry.substring(entry.indexOf('/') + 1).equals(PICKLE);
  }

  /** Reads the table of contents of an archive, which holds each storage as an entry. */
  static TorchFile of(Archive archive, Allowance memory) {
    String entry = archive.names().stream().filter(TorchFile::isPickle).findFirst().orElseThrow();
    String folder = entry.substring(0, entry.length() - PICKLE.length());
    if (archive.names().contains(folder + "constants.pkl")) {
      throw wholeModule(archive.path(), "a TorchScript module");
    }
    boolean bigEndian =
        archive.names().contains(folder + "byteorder")
            && new String(archive.read(folder + "byteorder"), StandardCharsets.UTF_8).equals("big");
    Pickle pickle = new Pickle(archive.read(entry), memory);
    Map<String, ByteBuffer> unpacked = new HashMap<>();
    Function<String, ByteBuffer> unpack =
        key ->
            ByteBuffer.wrap(archive.read(folder + "data/" + key))
                .order(bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    return new TorchFile(
        archive.path(),
        parsing(archive.path(), () -> new PickledTensors(pickle.next())),
        key -> unpacked.computeIfAbsent(key, unpack),
        memory,
        archive::close);
  }

  /**
   * Reads the older format: pickles of a magic number, a version, the system, the content and the
   * storages' keys, and then each storage after its number of elements.
   */
  static TorchFile ofStream(Path path, Allowance memory) {
    byte[] bytes = memory.read(path);
    Pickle pickle = new Pickle(bytes, memory);
    return parsing(
        path,
        () -> {
          for (int header = 0; header < 3; header++) {
            pickle.next();
          }
          PickledTensors content = new PickledTensors(pickle.next());
          List<?> keys = PickledTensors.asList(pickle.next());
          Map<String, ByteBuffer> storages =
              cut(ByteBuffer.wrap(bytes).position(pickle.position()), keys, pickle.references());
          ByteBuffer none = ByteBuffer.allocate(0);
          return new TorchFile(
              path, content, key -> storages.getOrDefault(key, none), memory, () -> {});
        });
  }

  private static Map<String, ByteBuffer> cut(
      ByteBuffer data, List<?> keys, List<PythonObject> references) {
    Map<String, Integer> widths = new HashMap<>();
    for (PythonObject id : references) {
      if (id.argument(2) instanceof String key) {
        widths.put(key, width(TorchView.storageType(id)));
      }
    }
    Map<String, ByteBuffer> storages = new HashMap<>();
    data.order(ByteOrder.LITTLE_ENDIAN);
    for (Object item : keys) {
      if (!(item instanceof String key) || widths.getOrDefault(key, 0) == 0) {
        throw new InvalidDataException("it has a storage of an unknown type");
      }
      int width = Objects.requireNonNull(widths.get(key));
      long count = data.remaining() < Long.BYTES ? -1 : data.getLong();
      if (count < 0 || count > data.remaining() / width) {
        throw new InvalidDataException("it ends within the storage \"" + key + "\"");
      }
      int length = (int) count * width;
      storages.put(key, data.slice(data.position(), length).order(ByteOrder.LITTLE_ENDIAN));
      data.position(data.position() + length);
    }
    return storages;
  }

  /** Returns the bytes of an element in a type of storage, or 0 if the type is unknown. */
  private static int width(String storageType) {
    return switch (storageType) {
      case "UntypedStorage", "BoolStorage", "ByteStorage", "CharStorage" -> 1;
      case "QInt8Storage", "QUInt8Storage", "QUInt4x2Storage", "QUInt2x4Storage" -> 1;
      case "ShortStorage", "HalfStorage", "BFloat16Storage" -> 2;
      case "IntStorage", "QInt32Storage", "FloatStorage" -> 4;
      case "LongStorage", "DoubleStorage", "ComplexFloatStorage" -> 8;
      case "ComplexDoubleStorage" -> 16;
      default -> 0;
    };
  }

  private static <T> T parsing(Path path, Supplier<T> step) {
    try {
      return step.get();
    } catch (InvalidDataException e) {
      throw new InvalidDataException(path + " is damaged or cut short: " + e.getMessage(), e);
    }
  }

  private static UnsupportedModelException wholeModule(Path path, String what) {
    return new UnsupportedModelException(
        path
            + " holds "
            + what
            + ", whose code Rondo never runs. Save its weights alone, in Python:\n"
            + "torch.save(model.state_dict(), \"weights.pt\")");
  }

  @Override
  public Set<String> names() {
    return content.tensors().keySet();
  }

  @Override
  public boolean isInSavedOrder() {
    return true;
  }

  @Override
  public String container(String name) {
    return content.container(name);
  }

  @Override
  public List<Long> shape(String name) {
    return PickledTensors.asList(call(name).argument(2)).stream()
        .map(size -> size instanceof Number number ? number.longValue() : -1L)
        .toList();
  }

  @Override
  public Tensor floats(String name) {
    TorchView view = TorchView.of(name, call(name));
    return view.read(storages.apply(view.storage()), memory);
  }

  private PythonObject call(String name) {
    return Objects.requireNonNull(content.tensors().get(name));
  }

  @Override
  public void close() {
    closer.run();
  }
}
