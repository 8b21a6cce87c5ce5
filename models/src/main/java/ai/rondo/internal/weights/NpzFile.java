package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.npy.NpyCodec;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** What {@code numpy.savez} and {@code numpy.savez_compressed} write. */
final class NpzFile implements WeightFile {
  static final String SUFFIX = ".npy";

  /** NumPy itself reads no longer header. */
  private static final int MAX_HEADER_BYTES = 10_016;

  private final Archive archive;
  private final Allowance memory;
  private final Set<String> names = new TreeSet<>();

  NpzFile(Archive archive, Allowance memory) {
    this.archive = archive;
    this.memory = memory;
    archive.names().forEach(name -> names.add(name.substring(0, name.length() - SUFFIX.length())));
  }

  @Override
  public Set<String> names() {
    return names;
  }

  @Override
  public List<Long> shape(String name) {
    byte[] start = archive.readStart(name + SUFFIX, MAX_HEADER_BYTES);
    return Arrays.stream(decoding(name, () -> NpyCodec.shape(start)))
        .asLongStream()
        .boxed()
        .toList();
  }

  @Override
  public Tensor floats(String name) {
    byte[] bytes = archive.read(name + SUFFIX);
    // No floating-point element is shorter than two bytes.
    memory.spendOnWeight(name, bytes.length / 2);
    Tensor array = decoding(name, () -> NpyCodec.decode(bytes));
    if (!array.type().isFloatingPoint()) {
      throw new UnsupportedModelException(
          "\"" + name + "\" is " + array + ", expected float16, float32 or float64");
    }
    if (array.type() == ElementType.DOUBLE) {
      for (double value : array.toDoubleArray()) {
        FloatFormat.narrow(name, value);
      }
    }
    return array.cast(ElementType.FLOAT);
  }

  private <T> T decoding(String name, Supplier<T> step) {
    try {
      return step.get();
    } catch (InvalidDataException e) {
      throw new InvalidDataException(
          "cannot read \"" + name + "\" in " + archive.path() + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    archive.close();
  }
}
