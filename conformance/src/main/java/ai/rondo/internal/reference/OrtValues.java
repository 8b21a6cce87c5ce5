package ai.rondo.internal.reference;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxSequence;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.TensorInfo.OnnxTensorType;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Copies values into and out of onnxruntime. */
public final class OrtValues {
  /** The types by onnxruntime's own. Its Java types would pass uint32 off as int32. */
  private static final Map<OnnxTensorType, ElementType> TYPES = new EnumMap<>(OnnxTensorType.class);

  static {
    for (ElementType type : ElementType.values()) {
      TYPES.put(OnnxTensorType.valueOf("ONNX_TENSOR_ELEMENT_DATA_TYPE_" + type.name()), type);
    }
  }

  private OrtValues() {}

  /** Returns a native copy of a tensor, which the caller must close. */
  public static OnnxTensor toNative(OrtEnvironment environment, Tensor tensor) throws OrtException {
    DenseTensor dense = DenseTensor.from(tensor);
    long[] shape = new long[dense.dims().length];
    Arrays.setAll(shape, axis -> dense.dims()[axis]);
    if (tensor.type() == ElementType.STRING) {
      return OnnxTensor.createTensor(environment, tensor.toStringArray(), shape);
    }
    long size = (long) tensor.size() * tensor.type().bytes();
    ByteBuffer bytes =
        ByteBuffer.allocateDirect(Shapes.dimension(size)).order(ByteOrder.nativeOrder());
    ElementBytes.write(tensor, bytes);
    if (tensor.type() == ElementType.UINT16) {
      // Its Java interface has no such type, and would pass the elements off as int16.
      throw new UnsupportedModelException("onnxruntime's Java interface takes no input of uint16");
    }
    return OnnxTensor.createTensor(
        environment, bytes, shape, OnnxJavaType.valueOf(tensor.type().name()));
  }

  /** Returns a heap copy of a tensor or a sequence of tensors. */
  static Value toHeap(OnnxValue value, ValueType declared) throws OrtException {
    if (value instanceof OnnxTensor tensor) {
      return toHeap(tensor);
    }
    if (!(value instanceof OnnxSequence sequence) || sequence.getInfo().isSequenceOfMaps()) {
      throw new UnsupportedModelException(
          "an output is neither a tensor nor a sequence of tensors");
    }
    List<? extends OnnxValue> items = sequence.getValue();
    try {
      List<Tensor> tensors = new ArrayList<>();
      for (OnnxValue item : items) {
        tensors.add(toHeap((OnnxTensor) item));
      }
      // The Java API does not tell the element type of an empty sequence.
      ElementType ifEmpty =
          declared instanceof ValueType.OfSequence of
              ? of.element().elementType()
              : ElementType.FLOAT;
      return new TensorSequence(tensors.isEmpty() ? ifEmpty : tensors.get(0).type(), tensors);
    } finally {
      items.forEach(OnnxValue::close);
    }
  }

  static Tensor toHeap(OnnxTensor tensor) {
    long[] wide = tensor.getInfo().getShape();
    int[] shape = new int[wide.length];
    Arrays.setAll(shape, axis -> Shapes.dimension(wide[axis]));
    ElementType type = TYPES.get(tensor.getInfo().onnxType);
    if (type == null) {
      throw new UnsupportedModelException("an output has the type " + tensor.getInfo().onnxType);
    }
    if (Shapes.size(shape) == 0) {
      return Tensor.zeros(type, shape);
    }
    try {
      return type == ElementType.STRING
          ? Tensor.of(flattened(tensor.getValue()).toArray(String[]::new), shape)
          : ElementBytes.decode(type, shape, tensor.getByteBuffer());
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }

  /** Returns the strings of a scalar or of nested arrays, in row-major order. */
  private static Stream<String> flattened(Object value) {
    return value instanceof Object[] items
        ? Arrays.stream(items).flatMap(OrtValues::flattened)
        : Stream.of((String) value);
  }
}
