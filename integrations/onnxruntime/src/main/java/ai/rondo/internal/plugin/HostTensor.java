package ai.rondo.internal.plugin;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.onnx.TypeCodec;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.ForeignTensor;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;

/**
 * A view of one of onnxruntime's tensors, which can be pointed at another in each run. While the
 * address and the shape recur, as they mostly do, that allocates nothing.
 */
final class HostTensor implements ForeignTensor {
  /** Where the dimensions start in what {@link Shim#inspect} writes. */
  private static final int DIMENSIONS = 2;

  private final String name;
  private final long[] description = new long[DIMENSIONS + Shapes.MAX_RANK];
  private ElementType type = ElementType.FLOAT;
  private int[] shape = {0};
  private long[] longShape = {0};
  private long address;
  private ByteBuffer bytes = ByteBuffer.allocate(0);
  private FloatBuffer floats = bytes.asFloatBuffer();

  HostTensor(String name) {
    this.name = name;
  }

  /** Points this view at a tensor, and returns it. */
  HostTensor at(long tensor) {
    if (tensor == 0) {
      throw new InvalidDataException("onnxruntime has no tensor for \"" + name + "\"");
    }
    long data = Shim.inspect(tensor, description);
    int end = DIMENSIONS + (int) description[1];
    boolean alike =
        description[0] == type.onnxCode()
            && Arrays.equals(description, DIMENSIONS, end, longShape, 0, longShape.length);
    if (!alike) {
      describe((int) description[0], Arrays.copyOfRange(description, DIMENSIONS, end));
    }
    int size = Shapes.size(shape) * type.bytes();
    if (data != address || size != bytes.capacity()) {
      bytes = Shim.memory(data, size).order(ByteOrder.nativeOrder());
      floats = bytes.asFloatBuffer();
      address = data;
    }
    return this;
  }

  private void describe(int code, long[] sizes) {
    ElementType found = ElementType.fromOnnxCode(code).orElse(ElementType.STRING);
    if (found == ElementType.STRING) {
      throw new UnsupportedModelException(
          "\"" + name + "\" is a tensor of " + TypeCodec.elementName(code));
    }
    int[] dimensions = Arrays.stream(sizes).mapToInt(Shapes::dimension).toArray();
    if ((long) Shapes.size(dimensions) * found.bytes() > Shapes.MAX_SIZE) {
      throw new LimitExceededException(
          "\"%s\" is %s%s, more than the 2 GiB that can pass to or from onnxruntime"
              .formatted(name, found, Shapes.format(dimensions)));
    }
    type = found;
    shape = dimensions;
    longShape = sizes;
  }

  @Override
  public ElementType type() {
    return type;
  }

  @Override
  public int[] shape() {
    return shape;
  }

  long address() {
    return address;
  }

  boolean isEmpty() {
    return bytes.capacity() == 0;
  }

  /** Returns a copy on the heap. */
  Tensor toTensor() {
    return ElementBytes.get(bytes, type, shape);
  }

  @Override
  public void copyTo(Buffer target) {
    if (!(target.array() instanceof Region region)) {
      ElementBytes.get(bytes, type, target.array(), target.size());
    } else if (type == ElementType.FLOAT) {
      region.write(0, floats, 0, target.size());
    } else {
      Buffer.over(toTensor()).copyTo(region);
    }
  }

  /** Has onnxruntime allocate an output of a running node, and copies a result into it. */
  void write(Buffer result, long context, int index) {
    at(
        Shim.output(
            context,
            index,
            Arrays.equals(result.shape(), shape)
                ? longShape
                : Arrays.stream(result.shape()).asLongStream().toArray()));
    if (type != result.type() || !Arrays.equals(result.shape(), shape)) {
      throw new InvalidDataException(
          "\"%s\" is %s, but onnxruntime expects %s%s"
              .formatted(name, result, type, Shapes.format(shape)));
    }
    if (!(result.array() instanceof Region region)) {
      ElementBytes.put(bytes, type, result.array(), result.size());
    } else if (type == ElementType.FLOAT) {
      region.read(0, floats, 0, result.size());
    } else {
      ElementBytes.write(result.toTensor(), bytes);
    }
  }
}
