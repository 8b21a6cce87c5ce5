package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.StoredElements;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * What one trip of a loop saves, as the bytes of one uint8 tensor. A sequence holds only tensors of
 * one type, while the saved values may be of any type and shape on each trip, and may be sequences,
 * such as the tape of an inner loop. An entry never outlives its run, so its layout is free to
 * change.
 *
 * <p>Each value is its type, then −1 for a tensor, −2 for an empty optional or else a sequence's
 * length, then its tensors. Each of those is its rank, its sizes and its elements.
 */
final class TapeEntry {
  private static final int TENSOR = -1;
  private static final int ABSENT = -2;

  private TapeEntry() {}

  /** Returns the entry of some values, having told a listener its size in bytes. */
  static Tensor of(List<Value> values, LongConsumer beforeAllocating) {
    long length = 0;
    for (Value value : values) {
      length += 2L * Integer.BYTES;
      for (Tensor tensor : tensorsOf(value)) {
        DenseTensor dense = DenseTensor.from(tensor);
        length += (1L + dense.dims().length) * Integer.BYTES + lengthOf(dense);
      }
    }
    beforeAllocating.accept(length);
    Tensor entry = Tensor.zeros(ElementType.UINT8, Shapes.dimension(length));
    ByteBuffer out = bytesOf(entry);
    for (Value value : values) {
      List<Tensor> tensors = tensorsOf(value);
      out.putInt(value.type().onnxCode());
      out.putInt(
          Absent.is(value) ? ABSENT : value instanceof TensorSequence ? tensors.size() : TENSOR);
      tensors.forEach(tensor -> put(out, DenseTensor.from(tensor)));
    }
    return entry;
  }

  /** Returns the values of an entry, of which there must be so many. */
  static List<Value> values(Tensor entry, int count) {
    ByteBuffer in = bytesOf(entry);
    List<Value> values = new ArrayList<>(count);
    try {
      while (values.size() < count) {
        ElementType type = ElementType.fromOnnxCode(in.getInt()).orElseThrow(TapeEntry::foreign);
        int length = in.getInt();
        List<Tensor> tensors = new ArrayList<>();
        while (tensors.size() < (length == TENSOR ? 1 : length)) {
          tensors.add(get(in, type));
        }
        values.add(
            length == ABSENT
                ? Absent.VALUE
                : length == TENSOR ? tensors.get(0) : new TensorSequence(type, tensors));
      }
    } catch (BufferUnderflowException e) {
      throw foreign();
    }
    return values;
  }

  static List<Tensor> tensorsOf(Value value) {
    return value instanceof TensorSequence sequence ? sequence.tensors() : List.of((Tensor) value);
  }

  /** Bytes are kept as they are, so that an inner loop's tape does not grow eightfold. */
  private static long lengthOf(DenseTensor tensor) {
    return tensor.type() == ElementType.UINT8
        ? tensor.size()
        : StoredElements.length(tensor, 0, tensor.size());
  }

  private static void put(ByteBuffer out, DenseTensor tensor) {
    out.putInt(tensor.dims().length);
    for (int size : tensor.dims()) {
      out.putInt(size);
    }
    if (tensor.type() == ElementType.UINT8) {
      out.put((byte[]) tensor.array(), 0, tensor.size());
    } else {
      StoredElements.put(out, tensor, 0, tensor.size());
    }
  }

  private static Tensor get(ByteBuffer in, ElementType type) {
    int rank = in.getInt();
    if (rank < 0 || rank > Shapes.MAX_RANK) {
      throw foreign();
    }
    int[] shape = new int[rank];
    for (int i = 0; i < rank; i++) {
      shape[i] = Shapes.dimension(in.getInt());
    }
    if (Shapes.size(shape) > in.remaining()) {
      throw foreign();
    }
    if (type != ElementType.UINT8) {
      return StoredElements.get(in, type, shape);
    }
    Tensor bytes = Tensor.zeros(type, shape);
    in.get((byte[]) DenseTensor.from(bytes).array());
    return bytes;
  }

  private static ByteBuffer bytesOf(Tensor entry) {
    return ByteBuffer.wrap((byte[]) DenseTensor.from(entry).array()).order(ByteOrder.nativeOrder());
  }

  private static InvalidDataException foreign() {
    return new InvalidDataException("the tape holds an entry that TapeAppend did not write");
  }
}
