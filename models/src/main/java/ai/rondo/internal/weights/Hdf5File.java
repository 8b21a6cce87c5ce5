package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import io.jhdf.GlobalHeap;
import io.jhdf.HdfFile;
import io.jhdf.Utils;
import io.jhdf.api.Attribute;
import io.jhdf.api.Dataset;
import io.jhdf.api.Group;
import io.jhdf.api.Node;
import io.jhdf.api.dataset.ContiguousDataset;
import io.jhdf.object.datatype.FloatingPoint;
import io.jhdf.object.datatype.StringData;
import io.jhdf.object.datatype.VariableLength;
import io.jhdf.storage.HdfBackingStorage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * An HDF5 file in memory, as far as Keras uses the format. Links are refused, since they may lead
 * to other files, and so is compression, since the library would unpack it without a bound.
 */
public final class Hdf5File {
  private static final int MAX_OBJECTS = 50_000;
  private static final int MAX_PATH_LENGTH = 1024;
  private static final int MAX_TEXTS = 10_000;

  /** The header message of a dataset whose elements are two opaque bytes, without a tag. */
  private static final byte[] OPAQUE_PAIR = {3, 0, 8, 0, 1, 0, 0, 0, 0x15, 0, 0, 0, 2, 0, 0, 0};

  private static final int TYPE_CLASS_AT = 8;
  private static final byte TEXT_CLASS = 0x13;

  private final String name;
  private final Allowance memory;
  private final Map<String, Group> groups = new HashMap<>();
  private final Map<String, Dataset> datasets = new TreeMap<>();
  private final Map<Long, GlobalHeap> heaps = new HashMap<>();
  private final HdfBackingStorage storage;
  private int objects;

  /** Reads the table of contents from bytes that the allowance has already counted. */
  public Hdf5File(String name, byte[] bytes, Allowance memory) {
    this.name = name;
    this.memory = memory;
    retypeOpaquePairs(bytes);
    HdfFile file = parsing(() -> HdfFile.fromBytes(bytes));
    storage = file.getHdfBackingStorage();
    groups.put("", parsing(() -> index("", file)));
  }

  /**
   * Keras stores bfloat16 as an opaque type without a tag, on which the library fails. So that type
   * is declared as a text of two bytes, which has the same layout.
   */
  private static void retypeOpaquePairs(byte[] bytes) {
    int length = OPAQUE_PAIR.length;
    for (int at = 0; at <= bytes.length - length; at++) {
      if (bytes[at] == OPAQUE_PAIR[0]
          && Arrays.equals(bytes, at, at + length, OPAQUE_PAIR, 0, length)) {
        bytes[at + TYPE_CLASS_AT] = TEXT_CLASS;
      }
    }
  }

  /** Reads a file. */
  public static Hdf5File read(Path path, Allowance memory) {
    return new Hdf5File(path.toString(), memory.read(path), memory);
  }

  private Group index(String prefix, Group group) {
    for (Node child : group) {
      // Keras 2 on Windows joins some parts of a path with backslashes.
      String path = prefix + child.getName().replace('\\', '/');
      if (++objects > MAX_OBJECTS || path.length() > MAX_PATH_LENGTH) {
        throw new LimitExceededException(
            name
                + " has more than "
                + MAX_OBJECTS
                + " objects, or a path of more than "
                + MAX_PATH_LENGTH
                + " characters");
      }
      if (child.isLink()) {
        throw new UnsupportedModelException(
            "\"" + path + "\" in " + name + " is a link, which Keras does not write");
      }
      if (child instanceof Group inner) {
        groups.put(path, index(path + "/", inner));
      } else if (child instanceof Dataset dataset) {
        datasets.put(path, dataset);
      }
    }
    return group;
  }

  /** Returns the paths of all arrays, sorted, with no slash in front. */
  public Set<String> arrays() {
    return Collections.unmodifiableSet(datasets.keySet());
  }

  /** Returns the text or texts in an attribute of a group, or none if either is missing. */
  public List<String> texts(String group, String attribute) {
    return parsing(
        () -> {
          Group owner = groups.get(group);
          Attribute value = owner == null ? null : owner.getAttribute(attribute);
          if (value == null || value.isEmpty() || value.getSize() == 0) {
            return List.of();
          }
          if (value.getJavaType() != String.class
              || value.getDimensions().length > 1
              || Long.compareUnsigned(value.getSize(), MAX_TEXTS) > 0
              || Long.compareUnsigned(value.getSizeInBytes(), value.getBuffer().capacity()) > 0) {
            throw new InvalidDataException(
                name + " is damaged: its " + attribute + " is not a text or a short list of them");
          }
          return IntStream.range(0, (int) value.getSize()).mapToObj(i -> text(value, i)).toList();
        });
  }

  /** Keras writes UTF-8 but declares it as ASCII, so the library would garble other letters. */
  private String text(Attribute attribute, int index) {
    int size = attribute.getDataType().getSize();
    ByteBuffer bytes =
        attribute.getBuffer().slice(index * size, size).order(ByteOrder.LITTLE_ENDIAN);
    if (attribute.getDataType() instanceof VariableLength) {
      // The element holds the text's length, the address of a heap, and its number in that heap.
      int length = bytes.getInt();
      long address = Utils.readBytesAsUnsignedLong(bytes, storage.getSizeOfOffsets());
      bytes =
          length == 0
              ? bytes.slice(0, 0)
              : heaps
                  .computeIfAbsent(address, at -> new GlobalHeap(storage, at))
                  .getObjectData(bytes.getInt())
                  .slice(0, length);
    }
    memory.spend("a text in " + name, bytes.remaining(), Character.BYTES);
    return StandardCharsets.UTF_8.decode(bytes).toString().replace("\0", "");
  }

  /** Reads a floating-point array as float. */
  public Tensor floats(String path) {
    if (!datasets.containsKey(path)) {
      throw new InvalidDataException(name + " is incomplete: it lacks \"" + path + "\"");
    }
    return parsing(() -> decode(path, Objects.requireNonNull(datasets.get(path))));
  }

  private Tensor decode(String path, Dataset dataset) {
    if (!(dataset instanceof ContiguousDataset contiguous)) {
      throw new UnsupportedModelException(
          "\""
              + path
              + "\" in "
              + name
              + " is chunked or compressed, which Keras does not do; undo that with"
              + " `h5repack -f NONE -l CONTI`");
    }
    int mantissa = dataset.getDataType() instanceof FloatingPoint type ? type.getMantissaSize() : 0;
    FloatFormat format =
        switch (mantissa) {
          case 10 -> FloatFormat.F16;
          case 23 -> FloatFormat.F32;
          case 52 -> FloatFormat.F64;
          default -> {
            if (dataset.getDataType().getClass() != StringData.class
                || dataset.getDataType().getSize() != 2) {
              throw new UnsupportedModelException(
                  "\"" + path + "\" in " + name + " is not bfloat16, float16, float32 or float64");
            }
            yield FloatFormat.BF16;
          }
        };
    int[] shape = dataset.getDimensions();
    ByteBuffer data = contiguous.getBuffer();
    memory.spendOnWeight(path, Shapes.size(shape));
    return Tensor.wrap(format.getAll(path, data), shape);
  }

  /** The library reports damage with whatever exception it leads to, and follows cycles. */
  private <T> T parsing(Supplier<T> step) {
    try {
      return step.get();
    } catch (RondoException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new InvalidDataException(name + " is an HDF5 file that is damaged or cut short", e);
    } catch (StackOverflowError e) {
      throw new InvalidDataException(name + " is damaged: a part of it contains itself");
    } catch (OutOfMemoryError e) {
      throw FileBytes.outOfMemory(name, e);
    }
  }
}
