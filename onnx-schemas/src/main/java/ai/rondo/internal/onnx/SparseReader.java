package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.onnx.Fields.SparseTensorProto;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One {@code SparseTensorProto}, which becomes a dense tensor if that fits the file's limit. */
final class SparseReader {
  private final TensorSource source;
  private final List<Long> dims = new ArrayList<>();
  private @Nullable TensorReader values;
  private @Nullable TensorReader indices;

  SparseReader(MessageReader in, TensorSource source) {
    this.source = source;
    while (in.next()) {
      switch (in.field()) {
        case SparseTensorProto.VALUES -> values = new TensorReader(in.message(), source);
        case SparseTensorProto.INDICES -> indices = new TensorReader(in.message(), source);
        case SparseTensorProto.DIMS -> in.addIntegers(dims);
        default -> in.keep();
      }
    }
  }

  String name() {
    return values == null ? "" : values.name();
  }

  /** Returns whether Rondo has the element types of both parts. */
  boolean isSupported() {
    return (values == null || values.isSupported()) && (indices == null || indices.isSupported());
  }

  /** Decodes the elements. Messages call the tensor by the label. */
  Tensor decode(String label) {
    if (values == null) {
      throw new InvalidDataException(label + " is a sparse tensor with no values");
    }
    DenseTensor given = DenseTensor.from(values.decode(label));
    int[] shape = TensorReader.shape(label, dims);
    long[] positions = positions(label, given.size(), shape);
    source.reserve(label, (long) Shapes.size(shape) * Storage.of(given.type()).bytes());
    DenseTensor dense = DenseTensor.from(Tensor.zeros(given.type(), shape));
    BitSet seen = new BitSet();
    for (int i = 0; i < positions.length; i++) {
      int at = (int) positions[i];
      if (seen.get(at)) {
        throw new InvalidDataException(label + " gives element " + at + " twice");
      }
      seen.set(at);
      System.arraycopy(given.array(), i, dense.array(), at, 1);
    }
    return dense;
  }

  /** Returns each value's row-major position, from such positions or from rows of coordinates. */
  private long[] positions(String label, int count, int[] shape) {
    if (count == 0) {
      return new long[0];
    }
    Tensor given = indices == null ? Tensor.zeros(ElementType.INT64, 0) : indices.decode(label);
    boolean linear = Arrays.equals(given.shape(), new int[] {count});
    if (given.type().isFloatingPoint()
        || given.type() == ElementType.STRING
        || !(linear || Arrays.equals(given.shape(), new int[] {count, shape.length}))) {
      throw new InvalidDataException(
          label
              + " has the indices "
              + given
              + ", expected integers ["
              + count
              + "] or ["
              + count
              + ","
              + shape.length
              + "]");
    }
    int[] sizes = linear ? new int[] {Shapes.size(shape)} : shape;
    long[] coordinates = given.toLongArray();
    long[] positions = new long[count];
    for (int i = 0; i < coordinates.length; i++) {
      int size = sizes[i % sizes.length];
      if (coordinates[i] < 0 || coordinates[i] >= size) {
        throw new InvalidDataException(
            label
                + " has the index "
                + coordinates[i]
                + ", which lies outside "
                + Shapes.format(shape));
      }
      positions[i / sizes.length] = positions[i / sizes.length] * size + coordinates[i];
    }
    return positions;
  }
}
