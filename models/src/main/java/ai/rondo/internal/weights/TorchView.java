package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A PyTorch tensor, which is a strided view into a storage that others may share.
 *
 * @param storage the key of the storage
 * @param offset the position of the first element in it
 */
@SuppressWarnings("ArrayRecordComponent") // Views are never compared.
record TorchView(
    String name, FloatFormat format, String storage, long offset, int[] shape, int[] strides) {
  private static final Set<String> MAKERS =
      Set.of("torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2");

  private static final Map<String, FloatFormat> FORMATS =
      Map.of(
          "HalfStorage", FloatFormat.F16,
          "BFloat16Storage", FloatFormat.BF16,
          "FloatStorage", FloatFormat.F32,
          "DoubleStorage", FloatFormat.F64);

  /** Reads the arguments (storage, offset, shape, strides, requires_grad, hooks, flags). */
  static TorchView of(String name, PythonObject call) {
    if (!MAKERS.contains(call.maker())
        || (call.argument(6) instanceof PythonObject flags && !flags.items().isEmpty())) {
      throw new UnsupportedModelException(
          "\"" + name + "\" is made by " + call.maker() + ", expected a plain dense tensor");
    }
    if (!(call.argument(0) instanceof PythonObject id && id.argument(2) instanceof String key)) {
      throw new InvalidDataException("\"" + name + "\" has no storage");
    }
    FloatFormat format = FORMATS.get(storageType(id));
    if (format == null) {
      throw new UnsupportedModelException(
          "\""
              + name
              + "\" has the type "
              + storageType(id)
              + ", expected float16, bfloat16, float32 or float64");
    }
    // Before PyTorch 1.0 a storage could itself be a part of another: (key, offset, size).
    List<?> part = PickledTensors.asList(id.argument(5));
    long offset =
        (long) number(name, call.argument(1)) + (part.size() > 1 ? number(name, part.get(1)) : 0);
    int[] shape = numbers(name, call.argument(2));
    int[] strides = numbers(name, call.argument(3));
    if (shape.length != strides.length) {
      throw new InvalidDataException("\"" + name + "\" does not have one stride for each axis");
    }
    return new TorchView(name, format, key, offset, shape, strides);
  }

  /** Returns the simple class name in a reference ("storage", class, key, device, size). */
  static String storageType(PythonObject id) {
    String type = id.argument(1) instanceof Pickle.Global global ? global.name() : "unknown";
    return type.substring(type.lastIndexOf('.') + 1);
  }

  private static int[] numbers(String name, @Nullable Object tuple) {
    return PickledTensors.asList(tuple).stream().mapToInt(item -> number(name, item)).toArray();
  }

  private static int number(String name, @Nullable Object value) {
    if (!(value instanceof Integer || value instanceof Long)) {
      throw new InvalidDataException("\"" + name + "\" has a size or offset that is no number");
    }
    return Shapes.dimension(((Number) value).longValue());
  }

  /** Copies the view out of its storage. */
  Tensor read(ByteBuffer data, Allowance memory) {
    int size = Shapes.size(shape);
    long available = data.limit() / format.bytes();
    long last = offset;
    for (int axis = 0; axis < shape.length && last < available; axis++) {
      last += (shape[axis] - 1L) * strides[axis];
    }
    if (size > 0 && last >= available) {
      throw new InvalidDataException(
          "\"" + name + "\" reaches beyond the " + available + " elements of its storage");
    }
    memory.spendOnWeight(name, size);
    float[] values = new float[size];
    for (int i = 0; i < size; i++) {
      long at = offset;
      for (int axis = shape.length - 1, rest = i; axis >= 0; rest /= shape[axis--]) {
        at += (long) (rest % shape[axis]) * strides[axis];
      }
      values[i] = format.get(name, data, (int) at);
    }
    return Tensor.wrap(values, shape);
  }
}
