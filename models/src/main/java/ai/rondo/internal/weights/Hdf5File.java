package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import io.jhdf.HdfFile;
import io.jhdf.api.Attribute;
import io.jhdf.api.Dataset;
import io.jhdf.api.Group;
import io.jhdf.api.Node;
import io.jhdf.api.dataset.ContiguousDataset;
import io.jhdf.object.datatype.FloatingPoint;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * An HDF5 file in memory, as far as Keras uses the format. Links are refused, since they may lead
 * to other files, and so is compression, since the library would unpack it without a bound.
 */
public final class Hdf5File {
  private static final int MAX_OBJECTS = 50_000;
  private static final int MAX_PATH_LENGTH = 1024;
  private static final int MAX_TEXTS = 256;

  private final String name;
  private final Allowance memory;
  private final Map<String, Group> groups = new HashMap<>();
  private final Map<String, Dataset> datasets = new TreeMap<>();
  private int objects;

  /** Reads the table of contents from bytes that the allowance has already counted. */
  public Hdf5File(String name, byte[] bytes, Allowance memory) {
    this.name = name;
    this.memory = memory;
    groups.put("", parsing(() -> index("", HdfFile.fromBytes(bytes))));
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
          Object data = value.getData();
          return data instanceof String[] list ? List.of(list) : List.of((String) data);
        });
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
          default ->
              throw new UnsupportedModelException(
                  "\"" + path + "\" in " + name + " is not float16, float32 or float64");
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
