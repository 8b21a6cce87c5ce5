package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.onnx.Fields.OptionalProto;
import ai.rondo.internal.onnx.Fields.SequenceProto;
import ai.rondo.internal.onnx.Fields.TensorProto;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Tensors and sequences as {@code TensorProto} and {@code SequenceProto} bytes. Damaged bytes raise
 * {@link InvalidDataException}.
 */
public final class TensorCodec {
  private static final int SEQUENCE_OF_TENSORS = 1;

  private TensorCodec() {}

  /** Decodes a {@code TensorProto}. */
  public static Tensor decode(byte[] bytes) {
    return new TensorReader(new MessageReader(bytes), source()).decode("the tensor");
  }

  /**
   * Decodes a {@code SequenceProto}. An empty one does not say its type, and gets {@code
   * typeIfEmpty}.
   */
  public static TensorSequence decodeSequence(byte[] bytes, ElementType typeIfEmpty) {
    TensorSource source = source();
    List<Tensor> tensors = new ArrayList<>();
    for (MessageReader in = new MessageReader(bytes); in.next(); ) {
      if (in.field() == SequenceProto.TENSOR_VALUES) {
        tensors.add(
            new TensorReader(in.message(), source)
                .decode("tensor " + tensors.size() + " of the sequence"));
      } else if (in.field() != SequenceProto.NAME && in.field() != SequenceProto.ELEM_TYPE) {
        throw new InvalidDataException(
            "the data is not a sequence of tensors: it has field " + in.field());
      }
    }
    return new TensorSequence(tensors.isEmpty() ? typeIfEmpty : tensors.get(0).type(), tensors);
  }

  /** Decodes an {@code OptionalProto} whose element, if it has one, is of the declared kind. */
  public static Optional<Value> decodeOptional(byte[] bytes, ValueType element) {
    Value value = null;
    for (MessageReader in = new MessageReader(bytes); in.next(); ) {
      if (in.field() == OptionalProto.TENSOR_VALUE) {
        value = decode(in.bytes().toByteArray());
      } else if (in.field() == OptionalProto.SEQUENCE_VALUE
          && element instanceof ValueType.OfSequence sequence) {
        value = decodeSequence(in.bytes().toByteArray(), sequence.element().elementType());
      } else if (in.field() != OptionalProto.NAME && in.field() != OptionalProto.ELEM_TYPE) {
        throw new InvalidDataException(
            "the data is not an optional " + element + ": it has field " + in.field());
      }
    }
    return Optional.ofNullable(value);
  }

  /** Encodes a tensor as a {@code TensorProto}, or a sequence as a {@code SequenceProto}. */
  public static byte[] encode(Value value) {
    if (value instanceof Tensor tensor) {
      return encode("", tensor, RawFields.NONE).toByteArray();
    }
    MessageWriter out = new MessageWriter();
    out.integer(SequenceProto.ELEM_TYPE, SEQUENCE_OF_TENSORS);
    for (Tensor tensor : ((TensorSequence) value).tensors()) {
      out.bytes(SequenceProto.TENSOR_VALUES, encode("", tensor, RawFields.NONE));
    }
    return out.finish().toByteArray();
  }

  static ByteString encode(String name, Tensor tensor, RawFields extras) {
    MessageWriter out = new MessageWriter();
    for (int dim : tensor.shape()) {
      out.integer(TensorProto.DIMS, dim);
    }
    out.integer(TensorProto.DATA_TYPE, tensor.type().onnxCode());
    out.optionalText(TensorProto.NAME, name);
    if (tensor.type() == ElementType.STRING) {
      out.texts(TensorProto.STRING_DATA, List.of(tensor.toStringArray()));
    } else {
      out.bytes(TensorProto.RAW_DATA, UnsafeByteOperations.unsafeWrap(ElementBytes.encode(tensor)));
    }
    return out.finish(extras);
  }

  private static TensorSource source() {
    return new TensorSource(null, FileBytes.defaultLimit());
  }
}
