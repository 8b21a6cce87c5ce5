package ai.rondo.internal.plugin;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.onnx.TypeCodec;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;

/** Copies tensors between onnxruntime's memory and the heap. */
final class HostTensors {
  private HostTensors() {}

  static Tensor read(String name, long tensor) {
    int code = typeCode(name, tensor);
    ElementType type = ElementType.fromOnnxCode(code).orElse(null);
    if (type == null) {
      throw new UnsupportedModelException(
          "\"" + name + "\" is a tensor of " + TypeCodec.elementName(code));
    }
    long[] dims = Shim.tensorShape(tensor);
    int[] shape = new int[dims.length];
    Arrays.setAll(shape, axis -> Shapes.dimension(dims[axis]));
    checkSize(name, type, shape);
    return ElementBytes.decode(type, shape, Shim.tensorBytes(tensor));
  }

  static void writeOutput(String name, Tensor value, long context, int index) {
    int[] shape = value.shape();
    checkSize(name, value.type(), shape);
    long[] dims = new long[shape.length];
    Arrays.setAll(dims, axis -> shape[axis]);
    long tensor = Shim.output(context, index, dims);
    int code = typeCode(name, tensor);
    if (code != value.type().onnxCode()) {
      throw new InvalidDataException(
          "\""
              + name
              + "\" is "
              + value
              + ", but onnxruntime expects "
              + TypeCodec.elementName(code));
    }
    ElementBytes.write(value, Shim.tensorBytes(tensor));
  }

  private static int typeCode(String name, long tensor) {
    if (tensor == 0) {
      throw new InvalidDataException("onnxruntime has no tensor for \"" + name + "\"");
    }
    return Shim.tensorType(tensor);
  }

  private static void checkSize(String name, ElementType type, int[] shape) {
    if ((long) Shapes.size(shape) * type.bytes() > Shapes.MAX_SIZE) {
      throw new LimitExceededException(
          "\""
              + name
              + "\" is "
              + type
              + Shapes.format(shape)
              + ", more than the 2 GiB that can pass to or from onnxruntime");
    }
  }
}
