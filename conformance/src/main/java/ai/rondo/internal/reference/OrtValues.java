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
import ai.rondo.internal.tensor.Float16;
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
    Object array = dense.array();
    switch (tensor.type()) {
      case FLOAT -> bytes.asFloatBuffer().put((float[]) array);
      case DOUBLE -> bytes.asDoubleBuffer().put((double[]) array);
      case INT64 -> bytes.asLongBuffer().put((long[]) array);
      case INT32 -> bytes.asIntBuffer().put(tensor.toIntArray());
      case FLOAT16 -> {
        for (float value : (float[]) array) {
          bytes.putShort(Float16.toBits(value));
        }
      }
      case INT8, UINT8, BOOL -> {
        for (long value : (long[]) array) {
          bytes.put((byte) value);
        }
      }
    }
    return OnnxTensor.createTensor(
        environment, bytes.rewind(), shape, OnnxJavaType.valueOf(tensor.type().name()));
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
    // Each of these buffers is a fresh copy on the heap.
    return switch (type) {
      case FLOAT -> Tensor.wrap(tensor.getFloatBuffer().array(), shape);
      case FLOAT16 -> {
        // The exception: widened halves come in a direct buffer.
        float[] values = new float[Shapes.size(shape)];
        tensor.getFloatBuffer().get(values);
        yield new DenseTensor(type, shape, values);
      }
      case DOUBLE -> Tensor.wrap(tensor.getDoubleBuffer().array(), shape);
      case INT64 -> Tensor.wrap(tensor.getLongBuffer().array(), shape);
      case INT32 -> Tensor.of(tensor.getIntBuffer().array(), shape);
      case INT8, UINT8, BOOL -> {
        ByteBuffer bytes = tensor.getByteBuffer();
        long[] values = new long[bytes.remaining()];
        Arrays.setAll(values, bytes::get);
        yield Tensor.wrap(values, shape).cast(type);
      }
    };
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
