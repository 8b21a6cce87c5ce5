package ai.rondo.fuzz;

import static ai.rondo.fuzz.Format.codec;
import static ai.rondo.fuzz.Format.noise;
import static ai.rondo.fuzz.Verdict.attempt;

import ai.rondo.graph.ValueType;
import ai.rondo.internal.npy.NpyCodec;
import ai.rondo.internal.onnx.TensorCodec;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import java.nio.file.Path;
import java.util.List;

/** The files that hold tensors. */
enum TensorFormat implements Format.Source {
  NPY,
  PB,
  SEQUENCE;

  private static final Tensor TENSOR = Tensor.of(new int[] {1, -2, 3, 400, 5, 6}, 2, 3);
  private static final Tensor WORDS = Tensor.of(new String[] {"", "größe"}, 2);

  @Override
  public Format in(Path folder) {
    return switch (this) {
      case NPY ->
          codec(
              List.of(
                  TENSOR,
                  noise(),
                  noise(3).cast(ElementType.FLOAT16),
                  TENSOR.cast(ElementType.UINT16),
                  WORDS),
              NpyCodec::decode,
              NpyCodec::encode);
      case PB ->
          codec(
              List.of(TENSOR, noise(3), noise(2).cast(ElementType.BFLOAT16), WORDS),
              TensorCodec::decode,
              TensorCodec::encode);
      case SEQUENCE ->
          codec(
              List.of(new TensorSequence(TENSOR.type(), List.of(TENSOR, TENSOR))),
              bytes -> {
                attempt(() -> TensorCodec.decodeOptional(bytes, new ValueType.Undeclared()));
                return TensorCodec.decodeSequence(bytes, TENSOR.type());
              },
              TensorCodec::encode);
    };
  }
}
