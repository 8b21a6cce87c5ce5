package ai.rondo.internal.reference;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxSequence;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.TensorInfo;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Copies values into and out of onnxruntime. */
public final class OrtValues {
  private OrtValues() {}

  /** Returns a native copy of a tensor, which the caller must close. */
  public static OnnxTensor toNative(OrtEnvironment environment, Tensor tensor) throws OrtException {
    DenseTensor dense = DenseTensor.from(tensor);
    long[] shape = new long[dense.dims().length];
    Arrays.setAll(shape, axis -> dense.dims()[axis]);
    long size = (long) tensor.size() * tensor.type().bytes();
    ByteBuffer bytes =
        ByteBuffer.allocateDirect(Shapes.dimension(size)).order(ByteOrder.nativeOrder());
    ElementBytes.write(tensor, bytes);
    return OnnxTensor.createTensor(
        environment, bytes, shape, OnnxJavaType.valueOf(tensor.type().name()));
  }

  /** Returns a heap copy of a tensor or a sequence of tensors. */
  public static Value toHeap(OnnxValue value) throws OrtException {
    if (value instanceof OnnxTensor tensor) {
      return toHeap(tensor);
    }
    if (!(value instanceof OnnxSequence sequence) || sequence.getInfo().isSequenceOfMaps()) {
      throw new UnsupportedModelException(
          "an output is neither a tensor nor a sequence of tensors");
    }
    List<? extends OnnxValue> items = sequence.getValue();
    try {
      List<Tensor> tensors = items.stream().map(item -> toHeap((OnnxTensor) item)).toList();
      return new TensorSequence(
          tensors.isEmpty() ? ElementType.FLOAT : tensors.get(0).type(), tensors);
    } finally {
      items.forEach(OnnxValue::close);
    }
  }

  private static Tensor toHeap(OnnxTensor tensor) {
    long[] wide = tensor.getInfo().getShape();
    int[] shape = new int[wide.length];
    Arrays.setAll(shape, axis -> Shapes.dimension(wide[axis]));
    ElementType type = elementType(tensor.getInfo());
    if (Shapes.size(shape) == 0) {
      return Tensor.zeros(type, shape);
    }
    return ElementBytes.decode(type, shape, tensor.getByteBuffer());
  }

  private static ElementType elementType(TensorInfo info) {
    // The Java type alone would pass uint32 off as int32, and uint64 as int64.
    return switch (info.onnxType) {
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT -> ElementType.FLOAT;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE -> ElementType.DOUBLE;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16 -> ElementType.FLOAT16;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8 -> ElementType.INT8;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8 -> ElementType.UINT8;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32 -> ElementType.INT32;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64 -> ElementType.INT64;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL -> ElementType.BOOL;
      default -> throw new UnsupportedModelException("an output has the type " + info.onnxType);
    };
  }
}
